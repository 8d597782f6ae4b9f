"""Real Z39.50 servers on loopback."""

import os
import signal
import socket
import subprocess

from . import DEMO, wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """It forks for each connection, so it has a process group of its own."""

    def start(self, command):
        self.process = subprocess.Popen(command, start_new_session=True)
        wait_until(self.answers)

    def answers(self):
        assert self.process.poll() is None, "the server has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def url(self, database):
        return f"z3950://127.0.0.1:{self.port}/{database}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Zebra(Server):
    def __init__(self, folder, script=DEMO / "zebra", **databases):
        self.port = free_port()
        self.command = [script, folder, str(self.port)]
        self.start(self.command + [f"{name}={file}" for name, file in databases.items()])

    def restart(self):
        self.stop()
        self.start(self.command)


class ZTest(Server):
    """YAZ's test server. A query that starts with a number has that many hits."""

    def __init__(self, *options):
        self.port = free_port()
        self.start(["yaz-ztest", "-l", os.devnull, *options, f"tcp:127.0.0.1:{self.port}"])
