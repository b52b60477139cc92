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

from ruleweave.errors import UserError
from ruleweave.workers.ports import listens, sockets_on

_ATTACH_FILTER, _ATTACH_CHOOSER = 26, 51  # SO_ATTACH_FILTER and SO_ATTACH_REUSEPORT_CBPF.
_RETURN_ZERO = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))
_BLOCKING: set[socket.socket] = set()
"""The decoys that are open. Where a server could not be confined, they stay so."""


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
    """Let no other machine reach the server that the block starts on `port`, then or later.

    If anything fails, nobody at all reaches the port for as long as this process lives.
    """
    check_loopback()
    os.environ["TF_GRPC_REUSE_PORT"] = "true"
    decoys = [socket.socket()]
    with suppress(OSError):  # A machine may lack IPv6.
        decoys.append(socket.socket(socket.AF_INET6))
    _BLOCKING.update(decoys)
    try:
        for decoy in decoys:
            _intercept(decoy, port)
        yield
        confined = False
        for server in filter(listens, sockets_on(port, but=decoys)):
            _confine(server)
            confined = True
        if not confined:
            raise OSError("found no socket of TensorFlow's")
    except OSError as error:
        raise UserError(
            f"port {port} cannot be kept off the network ({error.strerror or error}). "
            "Train with one worker."
        ) from error
    for decoy in decoys:
        _BLOCKING.remove(decoy)
        decoy.close()


def _intercept(decoy: socket.socket, port: int) -> None:
    """Take the port's traffic until the server is confined, and drop it.

    One program does both: as a chooser, 0 is the first socket on the port; as a filter, no bytes.
    """
    program = struct.pack("HP", 1, ctypes.addressof(_RETURN_ZERO))
    if decoy.family == socket.AF_INET6:  # As TensorFlow's is, or the two would not share a chooser.
        decoy.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    decoy.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    decoy.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    decoy.setsockopt(socket.SOL_SOCKET, _ATTACH_FILTER, program)
    decoy.bind(("", port))
    decoy.listen()
    decoy.setsockopt(socket.SOL_SOCKET, _ATTACH_CHOOSER, program)


def _confine(listener: socket.socket) -> None:
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
