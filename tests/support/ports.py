"""Loopback ports that belong to one fixture, however many tests run at once."""

import contextlib
import os
import socket
import sys
from pathlib import Path

LISTENING = "0A"


class Port:
    """Held by a socket that is bound and never listens.

    Linux gives a bound port to nobody who asks for a free one, and refuses connections to it. A
    server that names the port and sets SO_REUSEADDR, as ours all do, can still listen there.
    """

    def __init__(self):
        self.socket = socket.socket()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(("127.0.0.1", 0))
        self.number = self.socket.getsockname()[1]

    def listeners(self):
        """The sockets that listen on it, named as /proc names a process's open files."""
        host = int.from_bytes(socket.inet_aton("127.0.0.1"), sys.byteorder)
        address = f"{host:08X}:{self.number:04X}"
        rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()
                if address in line)
        return {f"socket:[{row[9]}]" for row in rows if (row[1], row[3]) == (address, LISTENING)}

    def is_served_by(self, process):
        """Whether something listens on it, and nothing but that process and its children."""
        listeners = self.listeners()
        return bool(listeners) and listeners <= open_files(process.pid)

    def release(self):
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()


def open_files(pid):
    """Those of a process and its descendants, any of which may end or close one meanwhile."""
    found = set()
    with contextlib.suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                found.add(os.readlink(descriptor))
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            found |= open_files(child)
    return found
