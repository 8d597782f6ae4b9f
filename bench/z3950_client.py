"""Z39.50 searches for ten MARC records, and the checks on their replies."""

import asyncio

from support.z3950 import (INIT, PRESENT, SEARCH, USMARC, decode, flag, integer, numbers, tagged,
                           tlv)

BIB1_ATTRIBUTES = bytes.fromhex("2a8648ce130301")
HIT_COUNT, RETURNED, SEARCH_STATUS, INIT_RESULT = 23, 24, 22, 12
END_OF_RECORD = b"\x1e\x1d"
OR = b"\x81\x00"


def text(tag, value):
    return tagged(tag, value.encode(), False)


def title_term(word):
    use_title = tlv(b"\x30", integer(120, 1) + integer(121, 4))
    return tagged(0, tagged(102, tagged(44, use_title) + text(45, word)))


def search_request(database, words):
    """It finds the titles that have either word."""
    either = tagged(1, b"".join(map(title_term, words)) + tagged(46, OR))
    return tagged(SEARCH, integer(13, 0) + integer(14, 1) + integer(15, 0) + flag(16, 1)
                  + text(17, "default") + tagged(18, text(105, database))
                  + tagged(21, tagged(1, tlv(b"\x06", BIB1_ATTRIBUTES) + either)))


INIT_REQUEST = tagged(INIT, tagged(3, b"\x00\xe0", False) + tagged(4, b"\x00\xc1\x82", False)
                      + integer(5, 1 << 20) + integer(6, 1 << 20))
PRESENT_REQUEST = tagged(PRESENT, text(31, "default") + integer(30, 1) + integer(29, 10)
                         + tagged(104, bytes.fromhex(USMARC), False))


class Z3950Client:
    """One Z39.50 session, kept open."""

    def __init__(self, port):
        self.port, self.writer = port, None

    async def ask(self, request):
        """Gives the content of the reply."""
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port,
                                                                     limit=1 << 20)
            assert numbers(await self.ask(INIT_REQUEST))[INIT_RESULT]
        self.writer.write(request)
        reply = b""
        while not (whole := decode(reply)):
            more = await self.reader.read(1 << 20)
            assert more, "the server closed the session"
            reply += more
        return whole[1]

    def close(self):
        if self.writer:
            self.writer.close()
        self.writer = None


def z3950(database, keeps_session=True):
    """Gives a search for a Contender. A query is two title words, of which one must occur."""
    async def search(client, words):
        found = numbers(await client.ask(search_request(database, words)))
        assert found[SEARCH_STATUS] and found[HIT_COUNT] >= 10, (words, found)
        records = await client.ask(PRESENT_REQUEST)
        assert records.count(END_OF_RECORD) == 10, (words, records)
        if not keeps_session:
            client.close()
    return search
