"""Clients of the gateway's Z39.50 server: YAZ's programs, and one that writes its own messages."""

import re
import socket
import subprocess
from collections import namedtuple

from . import PATIENCE
from .gateway import Gateway
from .ports import Port
from .z3950 import OPAC, USMARC, decode, flag, integer, tagged, tlv

BIB1_ATTRIBUTES, CQL, NEGOTIATION = "2a8648ce130301", "2a8648ce131002", "2a8648ce130f03"
SYNTAXES = {"usmarc": USMARC, "unimarc": "2a8648ce130501", "xml": "2a8648ce13056d0a",
            "sutrs": "2a8648ce130565", "opac": OPAC, "grs-1": "2a8648ce130569"}
OPERATORS = ["and", "or", "not"]
CLOSE = 48
Diagnostic = namedtuple("Diagnostic", "condition addinfo")


class Z3950Gateway(Gateway):
    """A gateway that also serves Z39.50. `z3950` is its address as YAZ's clients write it."""

    def __init__(self, folder, sources, **settings):
        self.z3950_held = Port()
        self.z3950_port = self.z3950_held.number
        self.z3950 = f"{'ssl' if 'tls' in settings else 'tcp'}:127.0.0.1:{self.z3950_port}"
        super().__init__(folder, sources, z3950_listen=f"127.0.0.1:{self.z3950_port}", **settings)

    def __exit__(self, *_):
        with self.z3950_held:
            super().__exit__()

    def yaz_client(self, *commands, database="Default", options=()):
        return yaz_client(f"{self.z3950}/{database}", *commands, options=options)

    def zoomsh(self, *commands, database="Default", **settings):
        """The settings are ZOOM's options, such as user or preferredRecordSyntax."""
        return zoomsh(*(f"set {name} {value}" for name, value in settings.items()),
                      f"connect {self.z3950}/{database}", *commands)

    def connect(self):
        """A Session that has sent nothing yet."""
        return Session(self.z3950_port, self.client_address)

    def session(self, **init):
        session = self.connect()
        assert session.init(**init).is_accepted
        return session


def run(command, lines):
    """Bytes that are not UTF-8 come back as surrogates."""
    return subprocess.run(command, input="".join(f"{line}\n" for line in lines), check=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=4 * PATIENCE,
                          encoding="utf-8", errors="surrogateescape").stdout


def yaz_client(address, *commands, options=()):
    return run(["yaz-client", *options, address], [*commands, "quit"])


def zoomsh(*commands):
    return run(["zoomsh", *commands, "quit"], [])


# ---- Writing messages ----

def text(tag, value):
    return tagged(tag, value if isinstance(value, bytes) else value.encode(), False)


def oid(value):
    return tlv(b"\x06", bytes.fromhex(value))


def sequence(*members):
    return tlv(b"\x30", b"".join(members))


def term(value, use=None):
    attributes = sequence(integer(120, 1), integer(121, use)) if use else b""
    return tagged(0, tagged(102, tagged(44, attributes) + text(45, value)))


def result_set(name):
    return tagged(0, text(31, name))


def combine(left, operator, right):
    return tagged(1, left + right + tagged(46, bytes([0x80 + OPERATORS.index(operator), 0])))


def rpn(tree, kind=1):
    return tagged(kind, oid(BIB1_ATTRIBUTES) + tree)


def cql(query):
    return tagged(104, oid(CQL) + tagged(0, tlv(b"\x1b", query.encode())))


def proposal(*charsets):
    def one(name):
        if name == "UTF-8":
            return tagged(2, text(2, bytes.fromhex("28d316010008")))
        return tagged(3, tagged(2, oid("2a8648ce130f87685101") + text(1, name)))
    offer = tagged(1, tagged(1, b"".join(map(one, charsets))) + flag(3, 1))
    return tagged(201, sequence(tagged(4, oid(NEGOTIATION) + tagged(0, offer))))


def init_request(user=None, password=None, open=None, versions=0xE0, sizes=(1 << 20, 1 << 20),
                 charsets=(), reference=b""):
    identity = (tagged(7, sequence(text(1, user), text(2, password))) if user is not None
                else tagged(7, tlv(b"\x1a", open.encode())) if open is not None else b"")
    return tagged(20, (reference and text(2, reference)) + text(3, bytes([0, versions]))
                  + text(4, b"\x00\xff\xff\xfc") + integer(5, sizes[0]) + integer(6, sizes[1])
                  + identity + (proposal(*charsets) if charsets else b""))


def search_request(query, databases=("Default",), name="1", replace=True, bounds=(0, 1, 0),
                   syntax=None, reference=b""):
    """The query is a word, or what rpn() or cql() has made. The bounds are those of a small set
    and a large one, and the number of records to give of a medium one."""
    return tagged(22, (reference and text(2, reference))
                  + b"".join(map(integer, (13, 14, 15), bounds)) + flag(16, replace)
                  + text(17, name) + tagged(18, b"".join(text(105, each) for each in databases))
                  + (text(104, bytes.fromhex(SYNTAXES[syntax])) if syntax else b"")
                  + tagged(21, rpn(term(query)) if isinstance(query, str) else query))


def present_request(start=1, count=1, name="1", more=(), syntax=None, elements=None, reference=b""):
    ranges = b"".join(sequence(integer(1, first), integer(2, size)) for first, size in more)
    return tagged(24, (reference and text(2, reference)) + text(31, name) + integer(30, start)
                  + integer(29, count) + (ranges and tagged(212, ranges))
                  + (tagged(19, text(0, elements)) if elements else b"")
                  + (text(104, bytes.fromhex(SYNTAXES[syntax])) if syntax else b""))


def delete_request(*names):
    """Without names, it is for all sets."""
    return tagged(26, integer(32, not names)
                  + (sequence(*(text(31, name) for name in names)) if names else b""))


def close_request(reference=b""):
    return tagged(CLOSE, (reference and text(2, reference)) + integer(211, 0))


# ---- Reading messages ----

def members(content):
    found, at = [], 0
    while at < len(content):
        tag, value, at = decode(content, at)
        found.append((tag, value))
    return found


def inside(content, depth=1):
    """The content of the last member, that many levels down."""
    for _ in range(depth):
        content = members(content)[-1][1]
    return content


def read_diagnostic(content):
    _, condition, addinfo = (value for _, value in members(content))
    return Diagnostic(int.from_bytes(condition, "big"), addinfo.decode(errors="replace"))


def read_record(entry):
    kind, content = members(inside(entry))[0]
    return read_diagnostic(inside(content)) if kind == 2 else inside(content, 2)


def control_number(record):
    """The 001 of a record in ISO 2709, which is its first field."""
    return re.search(b"\x1e(.*?)\x1e", record)[1].decode()


class Message:
    """A reply. Each record is its bytes, or a surrogate Diagnostic."""

    def __init__(self, data):
        self.data = data
        self.tag, content, _ = decode(data)
        self.parts = dict(members(content))
        self.reference = self.parts.get(2)

    def number(self, tag):
        return int.from_bytes(self.parts[tag], "big") if tag in self.parts else None

    is_accepted = property(lambda self: bool(self.number(12)))
    hits = property(lambda self: self.number(23))
    next = property(lambda self: self.number(25))
    set_status = property(lambda self: self.number(26))
    status = property(lambda self: self.number(27))
    close_reason = property(lambda self: self.number(211) if self.tag == CLOSE else None)
    entries = property(lambda self: [entry for _, entry in members(self.parts.get(28, b""))])
    records = property(lambda self: [read_record(entry) for entry in self.entries])
    ids = property(lambda self: [each if isinstance(each, Diagnostic) else control_number(each)
                                 for each in self.records])

    @property
    def diagnostic(self):
        """The first one that stands for the whole request, or None."""
        if 130 in self.parts:
            return read_diagnostic(self.parts[130])
        if 205 in self.parts:
            return read_diagnostic(members(self.parts[205])[0][1])
        return read_diagnostic(inside(self.parts[11], 10)) if 11 in self.parts else None

    condition = property(lambda self: self.diagnostic and self.diagnostic.condition)


class Session:
    def __init__(self, port, source=None):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE,
                                               source and (source, 0))
        self.unread = b""

    def send(self, data):
        self.socket.sendall(data)

    def receive(self):
        """The next message, or None once the server has ended the connection."""
        while not (whole := decode(self.unread)):
            more = self.socket.recv(1 << 20)
            if not more:
                return None
            self.unread += more
        data, self.unread = self.unread[:whole[2]], self.unread[whole[2]:]
        return Message(data)

    def ask(self, data):
        self.send(data)
        return self.receive()

    def init(self, **options):
        return self.ask(init_request(**options))

    def search(self, *arguments, **options):
        return self.ask(search_request(*arguments, **options))

    def present(self, *arguments, **options):
        return self.ask(present_request(*arguments, **options))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()
