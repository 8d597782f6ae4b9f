"""Other people's records and schemas, where ../shared/data is there."""

import os
import random
import re
import subprocess

import pytest
from lxml import etree

from support import DATA, oai

from support.gateway import Gateway, srugate
from support.marc import collection
from support.servers import Zebra

SCHEMAS = {"1.1": "all-srw-1.1.xsd", "1.2": "all-srw-1.2.xsd", "2.0": "all-sru-2.0.xsd"}


def assert_valid(data, schema, documents, folder):
    files = [folder / f"{n}.xml" for n in range(len(documents))]
    for file, document in zip(files, documents):
        file.write_bytes(document)
    done = subprocess.run(
        ["xmllint", "--nonet", "--noout", "--huge", "--schema", data / "schemas" / schema, *files],
        env={**os.environ, "XML_CATALOG_FILES": str(data / "schemas/catalog.xml")},
        capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.fixture(scope="module")
def library(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    odd = [file for name in ("odd", "scripts", "czech")
           for file in (data / "marc21" / name).rglob("*.*")]
    odd += [data / "oai/caltech-eprints-listrecords-dc.xml",
            data / "marc21/gpo/place-guam.utf8.mrc"]
    done = srugate("load", folder / "s.db", *sorted(odd))
    assert "skipped" not in done.out
    with Zebra(folder / "zebra", data.parent / "tools/zebra-target",
               gpo=data / "marc21/gpo/covid19.utf8.mrc") as zebra:
        with Gateway(folder, {"gpo": zebra.url("gpo"), "store": "sqlite:s.db"}) as server:
            yield server


@pytest.mark.parametrize("version", SCHEMAS)
def test_replies_are_valid(library, data, version, tmp_path):
    searches = [
        {"query": "cql.allRecords=1", "database": "store", "count": 1000, "recordSchema": "dc"},
        {"query": "cql.allRecords=1", "database": "store", "count": 1000},
        {"query": "health", "recordSchema": "opacxml"},
        {"query": "rec.identifier=srugate:store:none"},
        {"query": "health", "recordPacking": "string", "stylesheet": "/a b%.xsl"},
        {"query": '>x="urn:x" health and/rel.x=1 (>y=z title any/relevant "a b")'},
        {"query": "a prox/distance<3 b sortBy title/sort.descending"},
        {"query": "health sortBy date", "facetLimit": 3, "x_debug": 1, "resultSetTTL": 5},
        {"query": '>"http://x y%" health', "sortKeys": "title"},
        {"query": "language=eng", "x_diagnostics": 1}, {"query": "nothingatall"}, {"query": "("},
        {"query": "health", "count": 0}, {"query": "health", "start": 99999},
        {"query": "a", "database": "nowhere"},
    ]
    replies = [library.search(version=version, **search) for search in searches]
    replies += [library.get(version=version, operation=name, scanClause=clause)
                for name, clause in [("explain", None), ("other", None), ("scan", "title=a"),
                                     ("scan", "title>a")]]
    documents = [reply.http.content for reply in replies]
    if version != "2.0":
        documents.append(library.soap(
            f'<searchRetrieveRequest xmlns="http://www.loc.gov/zing/srw/"><version>{version}'
            "</version><query>health</query></searchRetrieveRequest>").content)
    assert_valid(data, SCHEMAS[version], documents, tmp_path)


def test_a_merged_list_has_just_what_its_sources_have(library):
    def holders(database):
        return sorted(holder for page in library.pages("title=health", 17, database)
                      for hit in page.hits for holder in hit.holders)
    assert holders("gpo") and holders("store")
    assert holders("") == holders("gpo") + holders("store")


def test_chinese_and_czech_words_are_found(library):
    assert library.found("title=中国", "store") == library.found("title=中國", "store") != []
    assert library.found("dejiny", "store") == library.found("DĚJINY", "store") != []


FILES = sorted(file for name in ("marc21", "unimarc") for file in (DATA / name).rglob("*.*")
               if file.stat().st_size < 450_000 or "ALL_DATA" in os.environ)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_record_of_a_file_loads_and_comes_out_valid(serve, data, tmp_path, file):
    raw = file.read_bytes()
    if file.suffix == ".xml":
        distinct = {etree.tostring(each.getparent(), with_tail=False)
                    for each in etree.fromstring(raw).iter("{*}leader")}
    else:
        distinct = {each.strip() for each in raw.split(b"\x1d")
                    if b"\x1e" in each and each[5:6] != b"d"}
    charset = re.search("iso5426|gb18030|koi8r", file.name)
    srugate("load", *["--charset", charset[0]] if charset else [], tmp_path / "s.db", file)
    gateway = serve({"s": f"sqlite:{tmp_path}/s.db"})
    assert gateway.search("cql.allRecords=1", count=0).total == len(distinct)
    assert_valid(data, SCHEMAS["1.2"], [
        gateway.search("cql.allRecords=1", start=start, count=1000, recordSchema=name).http.content
        for name in ("marcxml", "dc", "mods", "marcxchange")
        for start in range(1, len(distinct) + 1, 1000)], tmp_path)


def test_the_three_twins_read_alike(data, store):
    twins = data / "marc21/gpo/twins"
    marc8, utf8, xml = (store(twins / f"nbs-monograph.{name}")
                        for name in ("marc8.mrc", "utf8.mrc", "xml"))
    pairs = zip(*(collection(srugate("export", each).raw) for each in (xml, utf8)), strict=True)
    differing = [line for these, those in pairs for line in set(these) - set(those)]
    assert len(differing) == 1 and "&#x22;&#x53;" in differing[0], "the publisher's own debris"
    assert collection(srugate("export", marc8).raw) == collection(srugate("export", utf8).raw)
    original = (twins / "nbs-monograph.marc8.mrc").read_bytes()
    assert srugate("export", "-f", "marc", marc8).raw == original


RECORDED = sorted(file for name in ("oai", "feeds") for file in (DATA / name).rglob("*.xml"))


@pytest.mark.parametrize("file", RECORDED, ids=lambda file: file.name)
def test_a_recorded_list_or_feed_gives_its_records(serve, scripted_sru, data, tmp_path, file):
    raw = file.read_bytes()
    server = scripted_sru(answer=lambda asked: oai.page([]) if "resumptionToken" in asked else raw)
    gateway = serve({"s": {"url": f"sqlite:{tmp_path}/s.db", "harvest": server.url}})
    top = etree.fromstring(raw.lstrip())
    expected = len({each.getparent().findtext("{*}header/{*}identifier").strip()
                    for each in top.iter("{*}metadata") if len(each)
                    and each.getparent().find("{*}header").get("status") != "deleted"})
    expected += len(list(top.iter("{*}item", "{*}entry"))) if file.parent.name == "feeds" else 0
    code = top.find("{*}error")
    has_records = expected > 0 or top.find(".//{*}record") is not None
    is_list = has_records and top.find(".//{*}rfc1807") is None
    if not is_list and (code is None or code.get("code") != "noRecordsMatch"):
        assert f"{server.url}: page 1: " in srugate("harvest", "-c", gateway.config, status=1).err
        return
    srugate("harvest", "-c", gateway.config)
    assert gateway.search("cql.allRecords=1", count=0).total == expected
    assert_valid(data, "all-oai.xsd", [
        oai.ask(gateway, "ListRecords", metadataPrefix=prefix).raw
        for prefix in ("oai_dc", "marc21", "oai_marc")], tmp_path)


def test_oai_replies_are_valid(library, data, tmp_path):
    queries = [query for queries in oai.BAD_REQUESTS.values() for query in queries]
    queries += ["verb=Identify", "verb=ListSets", "verb=ListMetadataFormats"]
    queries += [f"verb={verb}&metadataPrefix={prefix}"
                for verb in ("ListRecords", "ListIdentifiers")
                for prefix in ("oai_dc", "marc21", "oai_marc")]
    assert_valid(data, "all-oai.xsd", [library.request("GET", "/oai/store?" + query).content
                                       for query in queries], tmp_path)


def test_real_links_resolve_against_real_title_lists(serve, store, data):
    lists = sorted((data / "kbart").glob("*.txt"))
    gateway = serve({"s": store(data / "marc21/czech/mzk-41.xml")}, holdings=lists)
    links = [line for file in sorted((data / "openurl").glob("*.txt"))
             for line in file.read_text().splitlines()]
    answers = [gateway.resolve(link) for link in links]
    assert (len(lists), len(links)) == (20, 535) and {len(each) for each in answers} == {1}
    kinds = [answer["services"][0]["type"] for (answer,) in answers if answer["services"]]
    assert len(kinds) > 525 and kinds.count("fulltext") > 30


def test_real_title_lists_keep_most_of_their_rows(data, tmp_path):
    for file in (data / "kbart").glob("*.txt"):
        (tmp_path / "c.yaml").write_text(f"sources: {{z: 127.0.0.1:1/x}}\nholdings: ['{file}']")
        rows = int(srugate("check", "-c", tmp_path / "c.yaml").out.split()[-2])
        assert rows >= 0.85 * (file.read_bytes().count(b"\n") - 2), file.name


def test_a_records_link_leads_back_to_it(serve, store, data):
    names = ["gpo/monthly-2025-02.utf8.mrc", "gpo/serials-microfiche.utf8.mrc", "czech/mzk-41.xml",
             "libraries/jazz-1000.marc8.mrc", "scripts/chinese-880.utf8.mrc"]
    gateway = serve({"s": store(*(data / "marc21" / name for name in names))})
    hits = [hit for page in gateway.pages("cql.allRecords=1", 1000) for hit in page.hits]
    lost = [hit.link for hit in random.Random(88).sample(hits, 1000) if hit.holders[0][1] not in [
        each.get("id") for each in gateway.resolve(hit.link.split("?")[1])[0]["services"]]]
    assert len(lost) <= 10, "\n".join(lost)
