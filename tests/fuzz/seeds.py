"""What each fuzzer starts from."""

import gzip
import hashlib
import json

from support import forms, marc, z3950 as z, z3950_client as c
from support.gateway import envelope

BOOK = marc.book(
    "b1", "Válka s mloky /$cKarel Čapek", "020    $a0306406152", "100 1  $6880-01$aČapek, Karel",
    "250    $a2nd ed.", "264  1 $aPraha :$bBorový,$c1936", "300    $a350 p.", "650  0 $aNewts",
    "773 0  $tJournal$gVol. 3, no. 2, p. 5-9$x1234-5679", "852    $aA$bB$hC",
    "856 40 $uhttps://example.org/a", "880 1  $6100-01$a恰佩克")
HTTP_HEAD = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nSet-Cookie: a\r\n b\r\n\r\n"
RESPONSE = "\r\n".join([
    "WARC/1.1", "WARC-Type: response", "WARC-Target-URI: http://a/", "WARC-Date: 2020-01-01",
    f"WARC-Payload-Digest: sha256:{hashlib.sha256().hexdigest()}",
    f"WARC-Block-Digest: sha256:{hashlib.sha256(HTTP_HEAD.encode()).hexdigest()}",
    f"Content-Length: {len(HTTP_HEAD)}", "", HTTP_HEAD, "", ""])
MARC_8 = marc.record(b"001 m", b"245 10 $a\xe9Capek \x1b$1!0!\x1b(B &#x4E2D;", coding=" ")
UNIMARC = marc.record("001 u", "100    $a20000101d2000    m  y0chiy50      ea", "101 0  $achi",
                      "200 1  $a图书馆$f刘", "210    $aBeijing$d2000", "700  1 $a刘$b国钧")
COLUMNS = ("publication_title print_identifier online_identifier date_first_issue_online "
           "num_first_vol_online num_first_issue_online date_last_issue_online num_last_vol_online "
           "title_url first_author embargo_info coverage_depth publication_type access_type")
ROWS = [COLUMNS.split(),
        "Časopis|1234-5679||1990-05-01|III|2|1.2.2010|12/13|https://a.example||R10Y;P30D|fulltext"
        "|serial|P".split("|"),
        '"A ""book"""|9780306406157|306406152|May 2001|||2024年1月||http://b.example|Doe||'
        "selected articles|monograph|F".split("|")]
TERM = z.tagged(1, z.tagged(45, b"term", False) + z.tagged(0, b"Term", False) + z.integer(2, 7))
SCANNED = z.tagged(36, z.integer(4, 0) + z.integer(5, 1) + z.tagged(7, z.tagged(1, TERM)))
RECORDS = z.record_list([BOOK, 14, (MARC_8, z.holding(b"Main", b"Stacks", b"A 1", 1)), UNIMARC])
XML = z.record_list([f'<record xmlns="{marc.SLIM[1:-1]}">{marc.xml_record(1, "T")[8:]}'.encode()],
                    "2a8648ce13056d0a")
MRK = (forms.mrk(BOOK)
       + b"=LDR  00000nam\\\\2200000\n=245  10$a{caron}C{eacute} {esc}(Nw{E2}&#x4E2D;")
ALEPH = forms.aleph(BOOK) + b"000000001 880 1 L $$9^^$$amore\n000000002 DEL   L $$aY\n"
RIS = ("TY  - JOUR\nID  - 1\nAU  - Čapek, K.\nTI  - The <<a>>\n b\nT2  - J\nPY  - 2001/05//\n"
       "SP  - 5\nEP  - 9\nSN  - 1234-5679\nLA  - Czech\nDO  - doi:10.1000/x\nER  - \n")
CSV = ('sep=;\nID;Název;Authors;ISBN;Year;Pages;Barcode;Journal;SYS;\r\n1.0;"A ""b""\nc";D, J. and '
       'R, K.;9,78031E+12;1 999;5-Sep;="01";J;x;y\n\'2;B;;306406152, 280836;987;1;a|b;;;\nTotal;;3')
REPAIRED = (f"<c>{marc.xml_record(1, 'a & b')}{marc.xml_record(2, '&#1;')}</c>".encode()
            .replace(b'"a">', b'"\xc3">\xa9'))


def request(name, body, version="1.1"):
    return envelope(f'<{name}Request xmlns="http://www.loc.gov/zing/srw/"><version>1.2</version>'
                    f"{body}</{name}Request>", version, '<s:Header><a s:mustUnderstand="0"/>'
                    "</s:Header>")


def session(*requests, replies=b"", **init):
    """A client's requests, and then what the gateway's target answers."""
    return c.init_request(**init) + b"".join(requests) + b"<target>" + z.init_response() + replies


FOUND = z.search_response(4, rest=RECORDS)
TITLE = z.tagged(44, c.sequence(z.integer(120, 1), z.integer(121, 4)))
SCAN = z.tagged(35, z.tagged(3, c.text(105, "books")) + z.tagged(102, TITLE + c.text(45, b"\xe9a"))
                + z.integer(6, 3) + z.integer(7, 1))
SORT_KEY = c.sequence(z.tagged(1, z.tagged(2, c.oid(c.BIB1_ATTRIBUTES) + TITLE)), z.integer(1, 0),
                      z.integer(2, 1), z.tagged(3, c.text(3, "x")))
SORT = z.tagged(43, z.tagged(3, z.tlv(b"\x1b", b"1")) + c.text(4, "1") + z.tagged(5, SORT_KEY))

SEEDS = {
    "kept-pages": [
        '<!doctype html><meta charset=gbk><base href="/a/"><link rel=stylesheet href=b>'
        "<style>@import 'c'; p { d: url(e), image-set('f' 1x) } /* g */</style><script>h</script>",
        '<body onload=a><a href="//b/?c&amp;d#e" ping=f><img srcset="g 1x, h" style="i:url(j)">',
        '<svg><title>a</title><style/><use xlink:href="#b"/></svg><math><mtext><textarea></math>',
        "<object data=a.svg><embed src=b><iframe src=c></iframe><xmp><!-- d --></xmp><frameset>",
    ],
    "cql": [
        'x.y odd "a" b',
        'dc.title any/stem "^čaj kav?a* 图书" and (creator == "a \\" b" not date within "1990 2000")',
        '> x = "urn:x" x.y =/a.b=c d prox/unit=word/distance<=2/ordered e sortBy title/descending',
        "isbn = 0-306-40615-2 or 10.1000/x or rec.id <> a or cql.allRecords = 1",
        "resultset r1 and language = cze sortBy date/missingValue=1990/locale=cs creator",
        '@or @attr 1=1036 @attr 5=104 "a# & b?" @attr 7=1 @attr 1=title 0',
        '@not @attr 1=30 @attr 4=5 19480600 @attr 1=16 @attr 5=102 @attr 3=1 a.*',
        '@and @attr 1=4 @attr 5=1 "a b" @prox 0 1 1 2 k 2 @attr 2=4 c d'],
    "sort-keys": ['title,,0,1,highValue date,dc,1,0,"19\\"90"', "/dc:creator,,,,abort"],
    "iso2709": [BOOK + MARC_8, UNIMARC, MARC_8 + b"\r\n" + UNIMARC[:60]],
    "text-files": [MRK, ALEPH, forms.json_array(UNIMARC), forms.json_lines(BOOK + UNIMARC), RIS,
                   CSV, CSV.encode("utf-16"), forms.isis(BOOK + UNIMARC), REPAIRED],
    "archives": [gzip.compress(BOOK, 0, mtime=0), forms.tarred({"a": BOOK})[:2560],
                 forms.zipped({"a/b.ris": RIS, "README": "x", "c.gz": gzip.compress(MRK)}, 0),
                 forms.zipped({"a.csv": CSV})],
    "kbart": [separator.join(ROWS[0]) + "".join("\r\n" + separator.join(row) for row in ROWS[1:])
              for separator in "\t,"] + ["\t".join(ROWS[0]).encode("utf-16")],
    "openurl": [
        "sid=a:b&genre=article&issn=1234-5679&atitle=%C8aj&aulast=Doe&date=2001-05&pages=5-9"
        "&id=doi:10.1/x&pid=<a>b</a>&&id=pmid:1&isbn=0306406152",
        "url_ver=Z39.88-2004&ctx_enc=info:ofi/enc:UTF-8&rft_val_fmt=info:ofi/fmt:kev:mtx:book"
        "&rft.btitle=%E5%9B%BE&amp;rft.au=Doe,+J.&rft_id=info:oclcnum/1&rft_id=urn:nbn:cz:1",
        "rft_val_fmt=info:ofi/fmt:kev:mtx:dc&rft.title=T&rft.source=J,+3(2):+5&rft.identifier=x",
        "sici=1234-5679(200105)3:2<5:T>2.0.TX;2-A&id=bibcode:2001A%26A...3..5D&id=oai:a:b"],
    "soap": [
        request("searchRetrieve", "<query>a &amp; b</query><startRecord>2</startRecord><sortKeys>"
                "title</sortKeys><recordPacking>string</recordPacking><extraRequestData><debug>1"
                "</debug><authenticationToken>t</authenticationToken></extraRequestData>"),
        request("scan", "<scanClause>title=a</scanClause><maximumTerms>3</maximumTerms>", "1.2"),
        request("explain", "").encode("utf-16")],
    "solr": [json.dumps({
        "schema": {"uniqueKey": "id", "fields": [{"name": "year", "type": "n"}],
                   "dynamicFields": [{"name": "*", "type": "t"}],
                   "fieldTypes": [{"name": "t", "class": "TextField"},
                                  {"name": "n", "class": "IntPointField"}]},
        "response": {"numFound": 3, "docs": [{"id": 1, "m": marc}, {"title": ["a"], "year": 9}]},
        "facets": {"c0": {"count": 1}, "Date": {"buckets": [{"val": 9, "count": 2}]}},
        "nextCursorMark": "x"}) for marc in [
            BOOK.decode().replace("\x1e", "#30;"), forms.json_lines(BOOK).decode(),
            '<?xml?><record><datafield tag="245"><subfield code="a"/></datafield></record>']],
    "warc": [HTTP_HEAD, RESPONSE, 2 * gzip.compress(RESPONSE.encode(), 6, mtime=0),
             "https://www.example.org:443/a/../%2541.aspx?b=1&cfid=2&cftoken=3",
             "/a/b.pdf?c=%2F\nUser-agent: *\nDisallow: /a*.pdf$ # c\r\nCrawl-delay: 1.5\n"
             "User-agent: srugate/1\nAllow: /č*?c=/\nSitemap: http://a/s.xml\n",
             "noarchive, max-snippet: 0, srugate: noindex, other: none"],
    "z3950-server": [
        session(c.search_request("a", bounds=(1, 9, 2), reference=b"r"),
                *(c.present_request(1, 4, syntax=syntax) for syntax in c.SYNTAXES),
                c.present_request(2, 1, more=[(1, 2)], syntax="xml", elements="mods"),
                c.delete_request("1", "2"), c.close_request(), replies=FOUND, sizes=(900, 2000)),
        session(c.search_request(c.rpn(c.term(b"M\xe8uller", 1003)), ["books", "Default"]),
                c.search_request(c.rpn(c.combine(c.result_set("1"), "not", c.term("b", 4)))),
                c.delete_request(), replies=2 * z.search_response(0) + FOUND),
        session(c.search_request(c.cql("title = č sortBy date"), name="2", replace=False),
                c.present_request(name="2"), replies=z.search_response(0), versions=0xC0),
        session(c.search_request(c.cql("title = a")), SORT, c.present_request(), replies=FOUND,
                charsets=["MARC-8"]),
        session(SCAN, replies=SCANNED, charsets=["GBK", "UTF-16", "windows-1250"]),
        session(user="u", password="p", charsets=["UTF-8"]), session(open="u/p")],
    "z3950": [
        b"\0" + z.init_response() + z.search_response(4, rest=RECORDS),
        b"\0" + z.init_response() + z.search_response(2) + 2 * z.present_response(XML),
        b"\0" + z.init_response() + z.search_response(0, False, z.refusal(114, b"4")),
        b"\0" + z.init_response(False), b"\1" + z.init_response() + SCANNED,
        b"\2" + z.init_response() + z.search_response(4) + z.tagged(44, z.integer(3, 0))
        + z.present_response(RECORDS)],
}
