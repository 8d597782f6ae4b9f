"""Keeping a store in step with a library system: ids, --replace and --delete."""

import random

import pytest

from support import oai
from support.gateway import srugate
from support.harvester import Harvester
from support.marc import book, collection, fixed, numbered, record, write_marc


@pytest.fixture
def load(store_url, tmp_path):
    """Each list of records is a file."""
    def run(*arguments, status=0):
        given = [write_marc(tmp_path / f"in{n}.mrc", each) if isinstance(each, list) else each
                 for n, each in enumerate(arguments)]
        return srugate("load", store_url, *given, status=status)
    return run


def stored(url):
    return sorted(each + b"\x1d" for each in srugate("export", "-f", "marc", url).raw.split(
        b"\x1d")[:-1])


def koha(number, title, *fields):
    return record(fixed("1999"), f"245 00 $a{title}", *fields, f"999    $c{number}$d{number}")


@pytest.mark.parametrize("field, id", [
    ("999    $c17$d17", "17"), ("907    $a.b1234567x$b01-02-20", ".b1234567x"),
    ("SYS    $a000000017", "000000017")])
def test_a_record_without_a_001_is_known_by_its_systems_number(load, store_url, serve, field, id):
    monday, tuesday = (record("245 00 $aSalt", f"952    $bMain$oA 1{loan}", field)
                       for loan in ("", "$q2026-02-01"))
    load([monday])
    assert "1 replaced" in load([tuesday]).out
    assert stored(store_url) == [tuesday]
    assert serve({"s": store_url}).found(f'rec.id = "{id}"') == [id]


def test_a_copy_number_in_999_is_not_taken_for_an_id(load, store_url):
    first, second = (record("245 00 $aSalt", f"999    $aQD1$c1$i{code}") for code in "12")
    load([first])
    load([second])
    assert stored(store_url) == [first, second]


def test_two_koha_libraries_keep_their_records_of_one_number(load, store_url):
    one, other = record("245 00 $aSalt", "999    $c1"), record("245 00 $aNewts", "999    $c1")
    load([one])
    load([other])
    assert stored(store_url) == sorted([one, other])


def test_a_trusted_id_replaces_an_order_record(load, store_url):
    order, catalogued = (record("001 b1", f"245 00 $a{title}") for title in ("On order", "Salt"))
    load([order])
    assert "1 replaced" in load("--id", "001", [catalogued]).out
    assert stored(store_url) == [catalogued]


@pytest.mark.parametrize("spelling", ["999c", "999$c", "999 $c", "999C"])
def test_a_named_field_gives_ids_to_the_records_that_are_there(load, store_url, serve, spelling):
    load([koha(1, "On order", "001 ocm7"), koha(2, "Newts", "001 ocm7")])
    catalogued = koha(1, "Salt", "001 ocm8")
    assert "1 replaced" in load("--id", spelling, [catalogued]).out
    revised = koha(2, "Newts", "001 ocm9")
    assert "1 replaced" in load([revised]).out
    assert stored(store_url) == sorted([catalogued, revised])
    (hit,) = serve({"s": store_url}).search("rec.id = 1").hits
    assert hit.holders == [("s", "1")] and "001 ocm8" in hit.marc


def test_a_trusted_id_that_one_file_gives_twice_loses_neither(load, store_url):
    twins = [book("b1", "Newts"), book("b1", "Salt")]
    assert "kept beside" in load("--id", "001", twins).err
    twins[1] = book("b1", "Salt", "500    $aRevised")
    load("--id", "001", "--replace", twins[1:], twins[:1])
    assert stored(store_url) == sorted(twins)


def test_a_field_that_no_record_has_is_refused(load, store_url):
    load([koha(1, "Salt")])
    for options in [], ["--replace"]:
        said = load("--id", "998c", *options, [koha(1, "Salt"), koha(2, "Newts")], status=1).err
        assert 'nothing was loaded: no record has an id in "998c"' in said
    assert stored(store_url) == [koha(1, "Salt")]


def test_replace_withdraws_what_the_export_lacks_and_publishes_that(load, store_url, serve):
    records = numbered("b", 200)
    load(records)
    gateway = serve({"s": store_url})
    assert load("--replace", records[:100], records[100:190]).out.endswith(
        "190 records loaded, 190 already there; 10 deleted\n")
    assert stored(store_url) == sorted(records[:190]) and gateway.search("common").total == 190
    assert oai.names(gateway)[-11:] == ["b190", *(f"-b{n}" for n in range(191, 201))]


def test_replace_takes_the_exports_version_and_keeps_its_oai_identifier(load, store_url, serve):
    load([book("b1", "Salt", "005 20260101"), record("001 b2", "245 00 $aOn order")])
    export = [book("b1", "Salt", "005 20250101"), record("001 b2", "245 00 $aNewts")]
    assert "2 replaced" in load("--replace", export).out
    assert stored(store_url) == sorted(export)
    assert oai.names(serve({"s": store_url})) == ["b1", "b2"]


def test_a_scan_shows_a_corrected_heading(load, store_url, serve):
    load([book("b1", "Valka s mloky")])
    load("--replace", [book("b1", "Válka s mloky")])
    assert serve({"s": store_url}).scan('title == "v"').terms == [("Válka s mloky", 1)]


def test_a_record_whose_row_another_has_taken_is_loaded_again(load, store_url):
    old = record("001 b1", "245 00 $aSalt")
    load([old])
    export = [record("001 b1", "245 00 $aNewts"), old]
    load("--replace", export)
    assert stored(store_url) == sorted(export)


def test_replace_clears_the_doubles_of_earlier_loads(load, store_url):
    for title in "On order", "Salt":
        load([record("001 b1", f"245 00 $a{title}")], numbered("n", 5))
    export = [record("001 b1", "245 00 $aSalt"), *numbered("n", 5)]
    assert "1 deleted" in load("--replace", export).out
    assert stored(store_url) == sorted(export)


def test_replace_leaves_harvested_records_and_descriptions(load, store_url, scripted_sru, tmp_path):
    server = scripted_sru(answer=oai.repository(lambda _: oai.page([oai.entry("h", "Harvested")])))
    harvest = Harvester(tmp_path, store_url).configure(server.url)
    harvest()
    (tmp_path / "page.html").write_text("<title>Described</title>")
    srugate("describe", "--into", store_url, tmp_path / "page.html")
    load([book("b1", "Old")])
    load("--replace", [book("b2", "New")])
    assert harvest.titles() == ["Described", "Harvested", "New"]


RECORDS = numbered("b", 100)
EMPTY_XML = b'<collection xmlns="http://www.loc.gov/MARC21/slim"/>'


@pytest.mark.parametrize("files, cause, left", [
    ([[]], "a file has no records", []),
    ([[EMPTY_XML]], "a file has no records", []),
    ([RECORDS, []], "a file has no records", RECORDS),
    ([RECORDS[:79]], "only 79 records, and would replace 100", RECORDS[:79]),
    ([[*RECORDS[:99], RECORDS[99][:30]]], "a file is damaged", RECORDS[:99]),
    ([[*RECORDS[:90], bytes(3000)]], "a file is damaged", RECORDS[:90]),
    ([[*RECORDS[:9], bytes(3000), *RECORDS[10:]]], "hold no record", RECORDS[:9] + RECORDS[10:]),
    ([[*RECORDS[:99], RECORDS[99][:-9]]], "a file is damaged", RECORDS[:99])])
def test_replace_refuses_a_doubtful_export_until_it_is_told(load, store_url, files, cause, left):
    load(RECORDS)
    said = load("--replace", *files, status=1).err
    assert "nothing was loaded" in said and cause in said and "--accept-loss" in said
    assert stored(store_url) == sorted(RECORDS)
    load("--replace", "--accept-loss", *files)
    assert stored(store_url) == sorted(left)


def test_replace_never_accepts_a_file_that_it_cannot_read(load, store_url, tmp_path):
    load(RECORDS)
    for unread in tmp_path / "absent.mrc", [b"%PDF-1.4"]:
        said = load("--replace", "--accept-loss", RECORDS[:90], unread, status=1).err
        assert "needs every file to be read" in said
    assert stored(store_url) == sorted(RECORDS)


def test_replace_notices_that_the_file_of_authorities_is_missing(load):
    load(RECORDS, [record("001 a1", "150    $aSalt", kind="z ")])
    assert "only 0 authority records" in load("--replace", RECORDS, status=1).err


@pytest.mark.parametrize("text", [
    b"b1\nb3\n", b"\xef\xbb\xbfid\r\n\r\n b1 \r\nb3", b'sep=;\n"b1";;\n"b3";;\n', b"b1\rb3\r",
    "b1\t\r\nb3\t\r\n".encode("utf-16")])
def test_delete_takes_a_list_of_ids(load, store_url, serve, text):
    load(RECORDS[:3], [record("001 b1", "150    $aSalt", kind="z ")])
    assert "2 deleted" in load("--delete", [text]).out
    gateway = serve({"s": store_url})
    assert oai.names(gateway) == ["b2", "-b1", "-b3"] and gateway.found("heading=salt") == ["b1"]
    assert 'no loaded record has the id "b3"' in load("--delete", [text]).err
    assert "1 deleted" in load("--delete", "--kind", "authority", [text]).out


@pytest.mark.parametrize("text, cause", [
    (b"b2\nb1,Salt\n", ":2: the line is not one id"), (RECORDS[0], "not a list of ids")])
def test_delete_refuses_what_is_not_a_list(load, store_url, text, cause):
    load(RECORDS[:3])
    assert cause in load("--delete", [text], status=1).err
    assert stored(store_url) == RECORDS[:3]


def test_a_link_opens_its_own_record_or_none(load, store_url, serve):
    nameless = [record(f"245 00 $aCommon {title}") for title in ("poems", "tales")]
    load([book("b1", "Common newts"), book("b1", "Common salt"), *nameless])
    gateway = serve({"s": store_url}, limits={"result-reuse": "1ms"})
    links = gateway.page("/?query=common").xpath("//h2/a")
    # Without the name of its list, a link is as it will be once that has expired.
    links = {each.text.split()[1]: each.get("href").split("&list=")[0] for each in links}

    def opened():
        return [word for word, link in sorted(links.items())
                if f"<title>Common {word}" in (page := gateway.request("GET", link)).text
                or page.status_code != 404 and pytest.fail(page.text)]
    assert opened() == ["newts", "poems", "salt", "tales"]
    assert "several records have the id" in load("--delete", [b"b1"], status=1).err
    withdrawn = [*gateway.found("newts"), *gateway.found("poems")]
    assert "2 deleted" in load("--delete", ["\n".join(withdrawn).encode()]).out
    assert opened() == ["salt", "tales"]


def test_the_column_with_the_ids_is_remembered(load, store_url, serve):
    load("--id", "Barcode", [b"Title,Barcode\nSalt,1\nNewts,2\n"])
    assert "1 replaced" in load([b"Title,Barcode,Year\nSalt,1,2002\n"]).out
    load([b"Title,Year\nWar,1936\n"])
    assert serve({"s": store_url}).found("rec.id = 1 and date = 2002") == ["1"]


def test_every_link_of_a_real_file_opens_its_own_record(store, serve, data):
    gateway = serve({"s": store(data / "marc21/libraries/penn-state.mrc")})
    hits = gateway.search("cql.allRecords=1", count=1000).hits
    ids = [hit.holders[0][1] for hit in hits]
    assert len(set(ids)) == len(ids)
    shared = [hit for hit, id in zip(hits, ids) if ";" in id]
    assert shared and all(
        gateway.search(f'rec.id="{hit.holders[0][1]}"').hits[0].marc == hit.marc for hit in shared)


def test_thirty_nights(load, store_url, serve, tmp_path):
    """Some records have no 001, or share one, and some are copies or authority records.

    Halfway through, the librarian begins to name the field with the ids.
    """
    chance = random.Random(15)
    words = "salt newts war robots factory meteor garden plague life letters".split()

    def make(number):
        title = " ".join(chance.sample(words, 3))
        if number % 10 == 0:
            return record(f"001 {number // 10}", f"150    $a{title} {number}", kind="z ")
        if number % 10 == 1:
            return record(f"001 {number}", f"004 {number + 2}", f"852    $h{title}", kind="x ")
        control = [[], [f"001 {number}"], [f"001 {number % 7}"]][number % 3]
        return koha(number, title, *control, f"952    $p{chance.randrange(10**6)}")

    export = {number: make(number) for number in range(1, 121)}
    load(list(export.values()))
    gateway = serve({"s": store_url})
    copy = Harvester(tmp_path, f"sqlite:{tmp_path}/copy.db").configure(f"{gateway.base}/oai/s")
    for night in range(30):
        for number in chance.sample(sorted(export), chance.randrange(6)):
            del export[number]
        changed = chance.sample(sorted(export), chance.randrange(8))
        for number in *changed, *chance.sample(range(1, 200), chance.randrange(8)):
            export[number] = make(number)
        records = chance.sample(list(export.values()), len(export))
        options = ["--id", "999c"] if night >= 15 else []
        load("--replace", *options, records[:night + 1], records[night + 1:])
        assert stored(store_url) == sorted(records), night
        copy()
        assert sorted(collection(srugate("export", copy.url).raw)) == sorted(
            collection(srugate("export", store_url).raw)), night
