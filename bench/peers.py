"""Metaproxy and Pazpar2, where they are on PATH, in the cheapest set-ups that we have found."""

import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

from support.servers import Server, ZebraWithXml

FIVE_ELEMENTS = """<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"
 xmlns:m="http://www.loc.gov/MARC21/slim" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:s="info:srw/schema/1/dc-schema"><template match="/m:record"><s:dc>%s</s:dc></template>
</stylesheet>""" % "".join(
    f"""<for-each select="m:datafield[@tag='{tag}']/m:subfield[@code='{code}']">"""
    f'<dc:{name}><value-of select="."/></dc:{name}></for-each>'
    for name, tag, code in [("title", 245, "a"), ("creator", 100, "a"), ("subject", 650, "a"),
                            ("publisher", 264, "b"), ("date", 264, "c")])
SESSION_SHARED = ('<filter type="session_shared"><resultset ttl="0" max="1"/><session max="2000"/>'
                  "</filter>")
SRU_TO_Z3950 = ('<filter type="sru_z3950"/>'
                '<filter type="cql_rpn"><conversion file="cql.properties"/></filter>')
TO_XML = '<marc inputformat="marc" outputformat="marcxml" inputcharset="utf-8"/>'
RECORD_TRANSFORM = f"""<filter type="record_transform">
<retrievalinfo xmlns="http://indexdata.com/yaz" version="1.0">
 <retrieval syntax="xml" name="marcxml">
  <backend syntax="usmarc" name="F">{TO_XML}</backend></retrieval>
 <retrieval syntax="xml" name="dc"><backend syntax="usmarc" name="F">{TO_XML}
  <xslt stylesheet="dc.xsl"/></backend></retrieval>
</retrievalinfo></filter>"""


def address(url):
    return url.removeprefix("z3950://")


class Peer(Server):
    @classmethod
    def is_installed(cls):
        return shutil.which(cls.program) is not None

    def launch(self, folder, files):
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        option = "-c" if self.program == "metaproxy" else "-f"
        self.start([self.program, "-v", "none", "-l", os.devnull, option, "config.xml"], cwd=folder)


def metaproxy_config(port, threads, filters, database, targets):
    listed = "".join(f"<target>{address(each)}</target>" for each in targets)
    return f"""<metaproxy xmlns="http://indexdata.com/metaproxy" version="1.0">
<start route="r"/><routes><route id="r">
<filter type="frontend_net"><threads>{threads}</threads><port>127.0.0.1:{port}</port></filter>
{"".join(filters)}
<filter type="virt_db"><virtual><database>{database}</database>{listed}</virtual></filter>
{'<filter type="multi"/>' * (len(targets) > 1)}
<filter type="z3950_client"/><filter type="bounce"/>
</route></routes></metaproxy>"""


class Metaproxy(Peer):
    """Its database is "sru", so that it has srugate's address."""

    program = "metaproxy"

    def __init__(self, folder, targets, threads=16):
        super().__init__()
        filters = [SRU_TO_Z3950, SESSION_SHARED, RECORD_TRANSFORM]
        self.launch(folder, {
            "dc.xsl": FIVE_ELEMENTS, "cql.properties": ZebraWithXml.MAP,
            "config.xml": metaproxy_config(self.port, threads, filters, "sru", targets)})


class Z3950Metaproxy(Peer):
    """Unless it has to convert the records, it passes them on unread. Sharing the target's
    sessions makes it cheaper only for clients that do not keep theirs."""

    program = "metaproxy"

    def __init__(self, folder, database, target, converts, shares_sessions):
        super().__init__()
        filters = [SESSION_SHARED] * shares_sessions + [RECORD_TRANSFORM] * converts
        self.launch(folder, {
            "dc.xsl": FIVE_ELEMENTS,
            "config.xml": metaproxy_config(self.port, 16, filters, database, [target])})


class Pazpar2(Peer):
    """It fetches as many records from each target as srugate does, and reads them without XSLT.

    For readers, it searches anywhere, and counts facets over up to 200 records, as srugate does.
    """

    program = "pazpar2"

    def __init__(self, folder, targets, for_readers=False):
        super().__init__()
        records = 200 // len(targets) if for_readers else min(max(100 // len(targets), 10), 20)
        counted = ' termlist="yes"' * for_readers
        settings = {"cclmap:term": "u=1016 s=al" if for_readers else "u=4 s=pw",
                    "requestsyntax": "marc21", "elements": "F",
                    "nativesyntax": "iso2709;utf-8", "xslt": "marc.mmap",
                    "maxrecs": records, "preferred": 1, "name": "target"}
        listed = "".join(f'<set target="{address(each)}" name="pz:{name}" value="{value}"/>'
                         for each in targets for name, value in settings.items())
        self.launch(folder, {
            "marc.mmap": "001 $ id\n245 a title\n100 a author\n264 c date\n650 a subject\n",
            "config.xml": f"""<pazpar2 xmlns="http://www.indexdata.com/pazpar2/1.0">
<server><listen host="127.0.0.1" port="{self.port}"/><service>
<timeout session="10"/><settings>{listed}</settings>
<metadata name="id" brief="yes"/>
<metadata name="title" brief="yes" merge="longest" rank="6" mergekey="required"/>
<metadata name="author" brief="yes" merge="longest" rank="2" mergekey="optional"{counted}/>
<metadata name="date" brief="yes" type="year" merge="range"{counted}/>
<metadata name="subject" merge="unique" rank="3"{counted}/>
</service></server></pazpar2>"""})
        pid = self.process.pid
        self.worker = SimpleNamespace(pid=int(Path(f"/proc/{pid}/task/{pid}/children").read_text()))

    @staticmethod
    async def first_page(client, query):
        """A reader's whole session up to that page, and the start of its further commands."""
        session = re.search(rb"<session>(\d+)", await client.ask("/search.pz2?command=init"))[1]
        base = f"/search.pz2?session={session.decode()}&command="
        await client.ask(base + "search&query=" + quote(query))
        page = b""
        while b"<activeclients>0<" not in page:
            page = await client.ask(base + "show&num=10&block=preferred")
        return page, base

    @staticmethod
    async def search(client, words):
        page, _ = await Pazpar2.first_page(client, " or ".join(words))
        assert page.count(b"<hit>") == 10, page

    @staticmethod
    async def search_with_facets(client, words):
        page, base = await Pazpar2.first_page(client, " ".join(words))
        facets = await client.ask(base + "termlist&name=author,date,subject&num=6")
        assert b"<hit>" in page and b'<list name="subject"' in facets, (words, page)
