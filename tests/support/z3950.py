"""Peers that watch Z39.50, or get it wrong on purpose."""

import contextlib
import select
import socket
import threading
import time

from support import NONSENSE

INIT, SEARCH, PRESENT, SCAN, SORT = 20, 22, 24, 35, 43
USMARC, DANMARC, BIB1 = "2a8648ce13050a", "2a8648ce13050e", "2a8648ce130401"
OPAC = "2a8648ce130566"


def decode(data, at=0):
    """One BER value as (tag, content, end), or None if it is not all there."""
    with contextlib.suppress(IndexError):
        tag, at = data[at] & 0x1F, at + 1
        if tag == 0x1F:
            tag = 0
            while True:
                tag, at = tag << 7 | data[at] & 0x7F, at + 1
                if data[at - 1] < 0x80:
                    break
        size, at = data[at], at + 1
        if size == 0x80:
            end = at
            while data[end] or data[end + 1]:
                end = (decode(data, end) or [])[2]
            return tag, data[at:end], end + 2
        if size > 0x80:
            size, at = int.from_bytes(data[at:at + size - 0x80], "big"), at + size - 0x80
        return (tag, data[at:at + size], at + size) if at + size <= len(data) else None


def numbers(content):
    """An APDU's members as numbers, by their tags."""
    members, at = {}, 0
    while at < len(content):
        tag, value, at = decode(content, at)
        members[tag] = int.from_bytes(value, "big")
    return members


def tlv(head, content):
    return head + b"\x84" + len(content).to_bytes(4, "big") + content


def tagged(tag, content, constructed=True):
    kind = 0xA0 if constructed else 0x80
    long_form = [kind | 31] + [0x80 | tag >> 7] * (tag > 127) + [tag & 0x7F]
    return tlv(bytes([kind | tag] if tag < 31 else long_form), content)


def integer(tag, value):
    return tagged(tag, value.to_bytes(4, "big", signed=True), False)


def flag(tag, value):
    return tagged(tag, bytes([value]), False)


def init_response(accepted=True, services=b"\xc1\x80", name="", id=""):
    """By default it offers search, present, scan and sort."""
    bits = tagged(3, b"\x00\xe0", False) + tagged(4, b"\x00" + services, False)
    names = b"".join(tagged(tag, text.encode(), False)
                     for tag, text in [(110, id), (111, name)] if text)
    return tagged(21, bits + integer(5, 1 << 20) + integer(6, 1 << 20) + flag(12, accepted) + names)


def diagnostic(condition, added=b""):
    return (tlv(b"\x06", bytes.fromhex(BIB1)) + tlv(b"\x02", condition.to_bytes(2, "big"))
            + tlv(b"\x1a", added))


def refusal(condition, added=b""):
    return tagged(130, diagnostic(condition, added))


def external(record, syntax=USMARC):
    return tlv(b"\x06", bytes.fromhex(syntax)) + tagged(1, record, False)


def holding(library, shelf, call_number, *availability):
    items = [tlv(b"\x30", flag(1, now) + flag(6, 0) + flag(7, 0)) for now in availability]
    texts = [tagged(tag, text, False) for tag,
             text in [(9, library), (10, shelf), (11, call_number)]]
    return tagged(2, b"".join(texts) + (tagged(19, b"".join(items)) if items else b""))


def record_list(records, syntax=USMARC):
    """A number stands for a surrogate diagnostic, and a tuple for a record with its holdings."""
    def entry(record):
        if isinstance(record, int):
            return tagged(2, tlv(b"\x30", diagnostic(record)))
        if isinstance(record, tuple):
            opac = tlv(b"\x30", tagged(1, external(record[0])) + tagged(2, b"".join(record[1:])))
            return tagged(1, tlv(b"\x28", tlv(b"\x06", bytes.fromhex(OPAC)) + tagged(0, opac)))
        return tagged(1, tlv(b"\x28", external(record, syntax)))
    return tagged(28, b"".join(tlv(b"\x30", tagged(1, entry(record))) for record in records))


def search_response(hits, worked=True, rest=b""):
    return tagged(23, integer(23, hits) + integer(24, 0) + integer(25, 1) + flag(22, worked) + rest)


def present_response(records):
    return tagged(25, integer(24, 0) + integer(25, 0) + integer(27, 0) + records)


def read_apdu(connection):
    data = b""
    while not decode(data):
        more = connection.recv(1 << 16)
        if not more:
            raise ConnectionError
        data += more
    return data


def is_open(connection):
    """Its thread may not have noticed yet that the other end has closed it."""
    with contextlib.suppress(ValueError):
        watch = select.poll()
        watch.register(connection, select.POLLRDHUP)
        return not watch.poll(0)
    return False


class Peer:
    """Counts what it is sent. `faults` says what to do instead of answering a kind of request.

    Each is a list, used up in turn, of "cut", "half", "hang", bytes to send, or None to answer.
    """

    passes_controls = False
    drops = None  # A request that has these bytes is cut off.

    def __init__(self):
        self.tls = None
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=500)
        self.port = self.listener.getsockname()[1]
        self.requests, self.open, self.faults = [], set(), {}
        self.connections = self.most_open = 0
        self.refusing, self.delay = False, 0
        self.gate = threading.Event()
        self.gate.set()
        threading.Thread(target=self.accept, daemon=True).start()

    def url(self, database="books"):
        return f"z3950://127.0.0.1:{self.port}/{database}"

    def count(self, kind):
        return sum(decode(request)[0] == kind for request in self.requests)

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection = self.listener.accept()[0]
                self.connections += 1
                self.open.add(connection)
                self.most_open = max(self.most_open, sum(map(is_open, list(self.open))))
                threading.Thread(target=self.converse, args=[connection], daemon=True).start()

    def converse(self, plain):
        with plain, contextlib.suppress(OSError), self.answerer() as answer, \
                self.tls.wrap_socket(plain, server_side=True) if self.tls else plain as connection:
            while not self.refusing:
                request = read_apdu(connection)
                if self.passes_controls and NONSENSE.search(request):
                    connection.sendall(search_response(0))
                    continue
                self.requests.append(request)
                fault = (self.faults.get(decode(request)[0]) or [None]).pop(0)
                fault = "cut" if self.drops and self.drops in request else fault
                self.gate.wait()
                time.sleep(self.delay)
                if fault == "half":
                    connection.sendall(answer(request)[:-9])
                if fault in ("cut", "half"):
                    break
                if fault != "hang":
                    connection.sendall(fault or answer(request))
        self.open.discard(plain)

    def hang_up(self):
        for connection in list(self.open):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.gate.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.hang_up()


class Relay(Peer):
    """Stands before a real target, and passes each of its replies through `rewrite`."""

    def __init__(self, port):
        self.target, self.rewrite = port, lambda reply: reply
        super().__init__()

    @contextlib.contextmanager
    def answerer(self):
        with socket.create_connection(("127.0.0.1", self.target)) as target:
            yield lambda request: target.sendall(request) or self.rewrite(read_apdu(target))


class Scripted(Peer):
    """Finds the same records for every query, never piggybacks them, and only claims to sort.

    So that it is believed, it finds nothing for srugate's nonsense, and does not count that.
    """

    passes_controls = True

    def __init__(self, records, hits=None, page=1000, extra=0, syntax=USMARC):
        self.records, self.hits, self.page, self.extra = records, hits, page, extra
        self.syntax = syntax
        super().__init__()

    def answer(self, request):
        kind, content, _ = decode(request)
        if kind == INIT:
            return init_response()
        if kind == SORT:
            return tagged(44, integer(3, 0))
        if kind == SEARCH:
            return search_response(self.hits or len(self.records))
        if kind != PRESENT:
            raise ConnectionError
        start, count = numbers(content)[30] - 1, min(numbers(content)[29], self.page) + self.extra
        if start + count - self.extra > len(self.records):
            return present_response(refusal(13))
        return present_response(record_list(self.records[start:start + count], self.syntax))

    def answerer(self):
        return contextlib.nullcontext(self.answer)
