"""A server that insists on every interface, as TensorFlow's does."""

import socket
import sys

import pytest

from ruleweave.workers.loopback import on_loopback, reserved_addresses

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers on loopback need Linux")


@pytest.fixture
def port(monkeypatch):
    monkeypatch.setenv("TF_GRPC_REUSE_PORT", "false")  # So that it is put back.
    with reserved_addresses(1) as (address,):
        yield int(address.rpartition(":")[2])


def test_nobody_reaches_a_server_until_it_is_tied_to_loopback(port):
    with on_loopback(port):
        both = (
            {"family": socket.AF_INET6, "dualstack_ipv6": True}
            if socket.has_dualstack_ipv6()
            else {}
        )
        server = socket.create_server(("", port), reuse_port=True, **both)
        with pytest.raises(TimeoutError):
            socket.create_connection(("127.0.0.1", port), timeout=0.1)
    with server, socket.create_connection(("127.0.0.1", port), timeout=60):
        assert server.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16) == b"lo\0"


def test_a_server_that_cannot_be_found_is_an_error(port):
    with pytest.raises(RuntimeError, match="no socket"), on_loopback(port):
        pass
