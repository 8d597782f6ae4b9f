"""A fixture owns its port, and knows its own server."""

import socket
import sys

import pytest

from support import servers
from support.marc import book
from support.ports import Port


def is_taken(port):
    """For a socket without SO_REUSEADDR, which is how Linux judges when it picks a free port."""
    with socket.socket() as other:
        try:
            other.bind(("127.0.0.1", port))
        except OSError:
            return True
    return False


def test_a_held_port_is_given_to_nobody_and_refuses_connections(stack):
    held = {stack.enter_context(Port()).number for _ in range(200)}
    assert len(held) == 200
    # Were they merely free, about 70 of these would be among them.
    for _ in range(5000):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            assert listener.getsockname()[1] not in held
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", held.pop()))


def test_a_server_keeps_its_port_while_it_is_stopped(stack):
    server = stack.enter_context(servers.ZTest())
    server.stop()
    assert is_taken(server.port) and not server.held.listeners()
    server.start(server.command)
    socket.create_connection(("127.0.0.1", server.port)).close()


def test_a_killed_gateway_keeps_its_port(serve, store):
    gateway = serve({"s": store(book("b", "B"))})
    gateway.kill()
    assert is_taken(gateway.port)


def test_a_strangers_listener_is_not_taken_for_the_server(stack):
    server = stack.enter_context(servers.ZTest())
    server.stop()
    stack.enter_context(socket.create_server(("127.0.0.1", server.port)))
    for command in server.command, [sys.executable, "-c", "import time; time.sleep(0.1)"]:
        with pytest.raises(AssertionError, match="the server has ended"):
            server.start(command)
