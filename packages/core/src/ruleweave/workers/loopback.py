"""Keeping TensorFlow's server off the network.

It listens on every interface whatever its address says, has no setting for that, and runs the code
of whoever connects. So its socket is tied to the loopback device, which `ss` shows as `*%lo`.
"""

import ctypes
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ruleweave.errors import UserError

_ATTACH_FILTER, _ATTACH_CHOOSER = 26, 51  # SO_ATTACH_FILTER and SO_ATTACH_REUSEPORT_CBPF.
_RETURN_ZERO = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))


def check_loopback() -> None:
    """Refuse a system on which a server cannot be confined."""
    with suppress(OSError), socket.socket() as probe:
        if sys.platform == "linux":
            return _confine(probe)
    raise UserError(
        "workers on loopback need Linux 5.7 or later: elsewhere, TensorFlow's port would be open "
        "to the network. Train with one worker."
    )


@contextmanager
def reserved_addresses(count: int) -> Iterator[tuple[str, ...]]:
    """Yield free addresses on loopback, which the system gives to nobody else during the block."""
    with ExitStack() as stack:
        holders = [stack.enter_context(socket.socket()) for _ in range(count)]
        for holder in holders:
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
        yield tuple(f"127.0.0.1:{holder.getsockname()[1]}" for holder in holders)


@contextmanager
def on_loopback(port: int) -> Iterator[None]:
    """Let no other machine reach the server that the block starts on `port`, then or later."""
    check_loopback()
    os.environ["TF_GRPC_REUSE_PORT"] = "true"
    with ExitStack() as stack:
        decoys = set()
        for family in (socket.AF_INET, socket.AF_INET6):
            with suppress(OSError):  # A machine may lack either family.
                decoys.add((decoy := stack.enter_context(socket.socket(family))).fileno())
                _intercept(decoy, port)
        try:
            yield
        finally:
            confined = [*map(_confine, _listeners(port, but=decoys))]
    if not confined:
        raise RuntimeError(f"found no socket on port {port} to keep off the network")


def _intercept(decoy: socket.socket, port: int) -> None:
    """Take the port's traffic until the server is confined, and drop it.

    One program does both: as a chooser, 0 is the first socket on the port; as a filter, no bytes.
    """
    program = struct.pack("HP", 1, ctypes.addressof(_RETURN_ZERO))
    decoy.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    decoy.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    decoy.setsockopt(socket.SOL_SOCKET, _ATTACH_FILTER, program)
    decoy.bind(("", port))
    decoy.listen()
    decoy.setsockopt(socket.SOL_SOCKET, _ATTACH_CHOOSER, program)


def _listeners(port: int, but: set[int]) -> Iterator[socket.socket]:
    """Yield this process's sockets that listen on `port`."""
    sockets = {int(path.name) for path in Path("/proc/self/fd").iterdir() if path.is_socket()}
    for number in sockets - but:
        # Another thread may have closed it by now.
        with suppress(OSError), socket.fromfd(number, socket.AF_INET6, socket.SOCK_STREAM) as found:
            listens = found.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
            if listens and found.getsockname()[1:2] == (port,):
                yield found


def _confine(listener: socket.socket) -> None:
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
