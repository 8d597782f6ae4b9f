"""A client is not blamed for the time that its request has waited for the gateway."""

import contextlib
import select
import signal
import time
from pathlib import Path

import pytest

from support import DEMO, wait_until
from support.gateway import get
from support.z3950_client import Z3950Gateway, init_request

LIMIT = 0.15
POST = b"POST /sru HTTP/1.1\r\nHost: a\r\nContent-Length: 40000\r\n\r\n"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    limits = {"header-time": LIMIT, "body-time": LIMIT, "client-connections": 2}
    with Z3950Gateway(tmp_path_factory.mktemp("busy"), {"s": DEMO / "repository.xml"},
                      limits=limits) as server:
        yield server


def send_while_stopped(gateway, client, data):
    """Returns False if this test was itself so slow that the client's time had run out."""
    # Once a later client has been served, this one has been accepted, and its clock is running.
    with contextlib.suppress(OSError):
        gateway.seen_from("127.0.0.2").request("GET", "/health")
    stat = Path(f"/proc/{gateway.process.pid}/stat")
    wait_until(lambda: ") S " in stat.read_text())
    gateway.process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: ") T " in stat.read_text())
        if select.select([client], [], [], 0)[0]:
            return False
        client.sendall(data)
        overdue = time.monotonic() + LIMIT
        return wait_until(lambda: time.monotonic() > overdue)
    finally:
        gateway.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("start, rest", [(b"", get("/health")), (POST, b"a" * 40000)],
                         ids=["headers", "body"])
def test_an_http_request_that_came_in_time_is_answered(gateway, connect, start, rest):
    def reply():
        with connect(gateway, start) as client:
            return send_while_stopped(gateway, client, rest) and client.recv(12)
    assert wait_until(reply) == b"HTTP/1.1 200"


def test_an_init_that_came_in_time_is_answered(gateway):
    def reply():
        with gateway.connect() as session:
            return send_while_stopped(gateway, session.socket, init_request()) and session.receive()
    assert wait_until(reply).is_accepted


def test_a_silent_connection_that_has_no_room_is_told_the_true_cause(gateway, connect):
    def last_of_three():
        reply = [connect(gateway, source="127.0.0.3") for _ in range(3)][-1].recv(999)
        return b" 503 " in reply and reply
    reply = wait_until(last_of_three)
    assert b"Retry-After: 1\r\n" in reply and reply.endswith(b"(limits: client-connections).\n")
