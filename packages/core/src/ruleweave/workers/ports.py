"""The sockets of TensorFlow's server, which it neither hands out nor ever closes."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


def sockets_on(port: int, but: Iterable[socket.socket] = ()) -> Iterator[socket.socket]:
    """Yield this process's sockets whose own end is `port`."""
    numbers = {int(path.name) for path in Path("/proc/self/fd").glob("*") if path.is_socket()}
    for number in numbers - {each.fileno() for each in but}:
        # Another thread may have closed it by now.
        with suppress(OSError), socket.fromfd(number, socket.AF_INET6, socket.SOCK_STREAM) as found:
            if found.getsockname()[1:2] == (port,):
                yield found


def listens(found: socket.socket) -> bool:
    return bool(found.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN))


def hang_up(port: int) -> None:
    """Make the server on `port` look to others as if its process had ended."""
    for _ in range(2):  # A connection may come in before its listener is shut.
        for each in sockets_on(port):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
