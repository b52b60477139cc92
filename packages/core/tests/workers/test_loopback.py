"""A server that insists on every interface, as TensorFlow's does."""

import socket
import sys

import pytest

from ruleweave import UserError
from ruleweave.workers import loopback
from ruleweave.workers.loopback import on_loopback, reserved_addresses

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers on loopback need Linux")


@pytest.fixture
def port(monkeypatch):
    monkeypatch.setenv("TF_GRPC_REUSE_PORT", "false")  # So that it is put back.
    with reserved_addresses(1) as (address,):
        yield int(address.rpartition(":")[2])
    while loopback._BLOCKING:
        loopback._BLOCKING.pop().close()


def serving(port):
    both = (
        {"family": socket.AF_INET6, "dualstack_ipv6": True} if socket.has_dualstack_ipv6() else {}
    )
    return socket.create_server(("", port), reuse_port=True, **both)


def assert_blocked(port):
    with pytest.raises(TimeoutError):
        socket.create_connection(("127.0.0.1", port), timeout=0.1)


def test_nobody_reaches_a_server_until_it_is_tied_to_loopback(port):
    with on_loopback(port):
        server = serving(port)
        assert_blocked(port)
    with server, socket.create_connection(("127.0.0.1", port), timeout=60):
        assert server.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16) == b"lo\0"


def test_a_server_that_is_not_found_is_an_error_and_stays_out_of_reach(port):
    with pytest.raises(UserError, match="no socket"), on_loopback(port):
        pass
    with serving(port):
        assert_blocked(port)


def test_no_server_starts_on_a_port_that_cannot_be_guarded(port, monkeypatch):
    monkeypatch.setattr(loopback, "_ATTACH_CHOOSER", 9999)
    with pytest.raises(UserError, match="cannot be kept off the network"), on_loopback(port):
        pytest.fail("the server was started")
