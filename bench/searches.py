"""SRU requests for ten records, and the checks on their replies."""

import itertools
import re
from urllib.parse import quote

from lxml import etree

from support.gateway import envelope

MARKS = {"marcxml": b"</leader>", "dc": b"</dc:title>"}
PARSED_ONE_IN = 50


def sru(schema="marcxml", soap=False, path="/sru", start=1, count=10, least=1):
    """Gives a search for a Contender. A query is CQL, or title words of which one must occur."""
    turns = itertools.count()

    async def search(client, query):
        cql = query if isinstance(query, str) else " or ".join(f"dc.title={word}" for word in query)
        asked = {"version": "1.2", "query": cql, "startRecord": start, "maximumRecords": count,
                 "recordSchema": schema}
        if soap:
            body = "".join(f"<{key}>{value}</{key}>" for key, value in asked.items())
            reply = await client.ask(path, envelope(
                f'<searchRetrieveRequest xmlns="http://www.loc.gov/zing/srw/">{body}'
                "</searchRetrieveRequest>").encode())
        else:
            reply = await client.ask(f"{path}?operation=searchRetrieve&" + "&".join(
                f"{key}={quote(str(value))}" for key, value in asked.items()))
        total = int(re.search(rb"numberOfRecords>(\d+)", reply)[1])
        expected = min(total - start + 1, count)
        assert least <= expected == reply.count(b"</zs:recordData>") <= reply.count(
            MARKS[schema]), (cql, reply)
        assert b"zs:diagnostics>" not in reply and b'complete="false"' not in reply, reply
        if next(turns) % PARSED_ONE_IN == 0:
            etree.fromstring(reply)
    return search
