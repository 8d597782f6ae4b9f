"""search --batch, and --format csv. tests/unit/batch.c has the forms of files and cells."""

import csv
import io
import json
import os
import pty
import signal
import subprocess

import pytest

from support import PATIENCE, PROGRAM, servers, wait_until, z3950
from support.gateway import ENVIRONMENT, srugate
from support.marc import book, collection, record, write_marc


def isbn(number):
    digits = f"978807{number:06}"
    return digits + str(-sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(digits)) % 10)


SALT = "9780306406157"
NEWTS, CANCELLED, ABSENT, POPULAR = map(isbn, range(901, 905))
NUMBERED = [isbn(n) for n in range(1, 41)]
CITY = [
    book("c1", "Salt", "020    $a0-306-40615-2 (pbk.)", "100 1  $aKurlansky, Mark",
         "952    $aCITY$bCITY$oF 12$p1$yBK"),
    book("c2", "Válka s mloky", f"020    $a{NEWTS}", f"020    $z{CANCELLED}",
         "100 1  $aČapek, Karel", year="1936"),
    book("c3", "A history of tea", "015    $acnb000000003", "035    $a(OCoLC)3333",
         "856 40 $uhttps://doi.org/10.1000/tea"),
    *(book(f"n{n}", f"Numbered {n}", f"020    $a{each}") for n, each in enumerate(NUMBERED, 1)),
    *(book(f"p{n}", f"Popular part{n}", f"020    $a{POPULAR}") for n in range(45))]
WORLD = [book("ocm00007777", "A history of rice", f"020    $a{isbn(905)}",
              "024 7  $a10.1000/rice$2doi")]
TOWN = [
    book("t1", "Salt", f"020    $a{SALT}", "100 1  $aKurlansky, Mark", "650  0 $aSalt$xHistory",
         "520    $aA history of the only rock that we eat.",
         "952    $aTOWN$bTOWN$o553 K$p2$yBK$q2027-02-01"),
    book("t2", "红楼梦", "010    $a   85000002 ", "015    $acnb000123456",
         "035    $a(OCoLC)ocm00001984 ", "035    $z(OCoLC)5555",
         "024 7  $a10.1000/a;2-b$2doi",
         "024 7  $aurn:nbn:cz:nk-00001$2urn"),
    book("t3", "Diary of 1984"),
    book("t4", "Popular part44", f"020    $a{POPULAR}"),
    record("001 t5", "022    $a0028-0836", "245 00 $aNature", kind="as"),
    book("c2", "=1+1 formula", "100 1  $a@SUM(A1);=cmd", "260    $b-minus", "250    $a007"),
    book("t7", "Válka s mloky", "100 1  $aČapek, Karel", year="1955"),
    book("t8", "9/11")]


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    with servers.Zebra(folder / "index", city=write_marc(folder / "city.mrc", CITY),
                       world=write_marc(folder / "world.mrc", WORLD)) as server:
        yield server


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return write_marc(tmp_path_factory.mktemp("town") / "town.mrc", TOWN)


@pytest.fixture
def both(city, town):
    return ["-s", city.url("city"), "-s", town]


@pytest.fixture
def configured(tmp_path, town):
    def write(limits={}, **settings):
        path = tmp_path / "srugate.yaml"
        path.write_text(json.dumps({"sources": {"city": settings, "town": str(town)},
                                    "limits": limits}))
        return ["-c", path]
    return write


def batch(sources, lines, *options, form="csv", status=0):
    text = lines if isinstance(lines, bytes) else "".join(f"{each}\n" for each in lines).encode()
    return srugate("search", *sources, "--batch", "-", "-f", form, *options, input=text,
                   status=status)


def rows(raw, separator=","):
    assert raw.startswith(b"\xef\xbb\xbf") and raw.endswith(b"\r\n")
    return list(csv.DictReader(io.StringIO(raw.decode("utf-8-sig")), delimiter=separator))


def columns(raw, *names, separator=","):
    return [tuple(row[name] for name in names) for row in rows(raw, separator)]


def test_a_spreadsheet_comes_back_with_its_own_columns_and_an_answer_in_each_row(both):
    sheet = ("Přírůstky;;\r\n\r\nNázev;ISBN;Cena\r\nSůl;306406152;12,50\r\n;;\r\n"
             f'Mloci;="{NEWTS}";\r\nStarý;{CANCELLED};\r\nŽádný;{ABSENT};\r\n'
             "Zkažený;9,78031E+12;\r\n=Řada;" + POPULAR + ";\r\n").encode("windows-1250")
    done = batch(both, sheet, "--charset", "windows-1250", status=3)
    assert columns(done.raw, "row", "Název", "status", "hits", separator=";") == [
        ("4", "Sůl", "found", "1"), ("6", "Mloci", "found", "1"),
        ("7", "Starý", "not found", "0"), ("8", "Žádný", "not found", "0"),
        ("9", "Zkažený", "bad", ""), ("10", "'=Řada", "found", "45")]
    found = rows(done.raw, ";")
    assert found[0] == {
        "row": "4", "Název": "Sůl", "ISBN": "306406152", "Cena": "12,50", "status": "found",
        "hits": "1", "hit_title": "Salt", "hit_author": "Kurlansky, Mark", "hit_year": "2000",
        "holders": "town (553 K, unavailable); city (F 12, available)",
        "records": "town:t1; city:c1", "missing": "", "remarks": "306406152 is read as 0306406152"}
    assert len(found[5]["records"].split("; ")) == 46 and "town" in found[5]["holders"]
    assert 'row 9, "9,78031E+12": bad: a spreadsheet has damaged it' in done.err


def test_each_kind_of_identifier_finds_the_record_that_has_it(both):
    done = batch(both, [
        "LCCN 85-2", "cnb000123456", "(OCoLC)1984", "https://doi.org/10.1000/A;2-B",
        "URN:NBN:cz:nk-00001", "0028-0836", f"{ABSENT}; {NEWTS} (váz.)", "ocm2000", "title = diary",
        "Diary"], status=3)
    assert columns(done.raw, "status", "records") == [("found", "town:t2")] * 5 + [
        ("found", "town:t5"), ("found", "city:c2"), ("unknown", ""), ("found", "town:t3"),
        ("bad", "")]


def test_a_catalogue_lacks_a_number_only_if_it_finds_its_own_records_by_such_numbers(both, city):
    """No 015 or 035 is indexed, but "world" has its OCLC numbers in 001."""
    done = batch([*both, "-s", city.url("world")], [
        "(OCoLC)3333", "(OCoLC)7777", "(OCoLC)5555", "cnb000000003", ABSENT], status=3)
    assert columns(done.raw, "status", "records", "missing") == [
        ("unknown", "", "city"), ("found", "world:ocm00007777", "city"),
        ("doubtful", "town:t2", "city"), ("unknown", "", "city; world"), ("not found", "", "")]
    assert rows(done.raw)[3]["remarks"] == (
        "city is missing: it does not find its own records by their national bibliography number; "
        "world is missing: nothing shows that its records can be found by their national "
        "bibliography number")


def test_a_catalogue_lacks_a_doi_or_urn_only_if_it_finds_its_own_records_by_them(city):
    """The 024 of "world" is indexed, and the 856 of "city" is not."""
    asked = ["10.1000/rice", "10.1000/tea", "urn:nbn:cz:nk-00001"]
    done = batch(["-s", city.url("city"), "-s", city.url("world")], asked, status=3)
    assert columns(done.raw, "status", "missing") == [
        ("found", "city"), ("unknown", "city"), ("unknown", "city; world")]
    assert rows(done.raw)[1]["remarks"] == (
        "city is missing: it does not find its own records by their DOI")
    assert columns(batch(["-s", city.url("world")], asked[:2]).raw, "status", "missing") == [
        ("found", ""), ("not found", "")]


def test_an_author_narrows_a_title_and_never_hides_it(both):
    done = batch(both, ["Autor;Název", "M. Kurlansky;Salt", "Čapek, K. (1890-1938);mloky",
                        "Novák, Jan;Salt", ";Salt", "Čapek;Pepper"])
    assert columns(done.raw, "status", "hits", "remarks", separator=";") == [
        ("found", "1", ""), ("found", "2", ""),
        ("doubtful", "1", "the title is found, but not with this author"), ("found", "1", ""),
        ("not found", "0", "")]
    assert 'with the author in "Autor"' in done.err


def test_a_cancelled_isbn_and_an_id_that_two_books_have_are_doubtful(both, tmp_path):
    file = write_marc(tmp_path / "few.mrc", CITY[:2])
    done = batch(["-s", file], [CANCELLED], form="marc")
    assert done.raw == b"" and f'row 1, "{CANCELLED}": doubtful: few finds it in a' in done.err
    assert columns(batch(both, ["c1", "c2"], "--kind", "id").raw, "status", "hits") == [
        ("found", "1"), ("doubtful", "2")]


def test_a_query_gives_its_best_hit_with_holders_beyond_the_first_round(both):
    done = batch(both[2:] + both[:2], ["Čapek, Karel", "popular", "title = (", "nothing here"],
                 form="json", status=3)
    first, popular, broken, nothing = json.loads(done.out)["rows"]
    assert (first["sought"], first["hits"]) == ("Čapek, Karel", 2)
    assert sorted((each["name"], each["id"]) for each in popular["record"]["sources"]) == [
        ("city", "p44"), ("town", "t4")]
    assert (broken["status"], nothing["status"], nothing["hits"]) == ("bad", "not found", 0)


def test_the_fullest_records_are_written_and_the_other_rows_are_named(both):
    done = batch(both, [NEWTS, ABSENT, SALT], form="marcxml")
    assert [lines[0] for lines in collection(done.raw)] == ["001 c2", "001 t1"]
    assert f'row 2, "{ABSENT}": not found\n' in done.err


def test_nothing_is_called_not_found_while_a_needed_source_is_missing(configured, closed_port):
    url = f"z3950://127.0.0.1:{closed_port}/city"
    done = batch(configured(url=url), [SALT, *NUMBERED], status=3)
    assert columns(done.raw, "status", "missing") == [("found", "city")] + [
        ("unknown", "city")] * len(NUMBERED)
    done = batch(configured(url=url, optional=True), [ABSENT], form="table")
    assert done.out.splitlines()[1].split()[:8] == [
        "1", ABSENT, "not", "found", "0", "city", "is", "missing:"]


def test_the_csv_of_an_earlier_batch_gets_new_answers_in_place_of_the_old(town):
    header = "row,ISBN,status,hits,hit_title,hit_author,hit_year,holders,records,missing,remarks"
    done = batch(["-s", town], [header, f"17,'{SALT},unknown,,,,,,,town,town is missing"])
    assert done.raw.decode("utf-8-sig").splitlines()[0] == header
    assert columns(done.raw, "row", "ISBN", "status", "missing") == [
        ("17", f"'{SALT}", "found", "")]


def test_rows_keep_to_the_cap_and_wait_for_a_source_that_comes_back(configured, city, relay):
    target = relay(city.port)
    target.faults[z3950.SEARCH] = [None] * 10 + [
        z3950.search_response(0, False, z3950.refusal(2))] * 5
    done = batch(configured(url=target.url("city"), connections=2, timeout="60s"), NUMBERED)
    assert columns(done.raw, "hit_title") == [(f"Numbered {n}",) for n in range(1, 41)]
    assert target.most_open <= 2 and not target.faults[z3950.SEARCH]


@pytest.mark.parametrize("failures", [3, 10000])
def test_a_source_that_hangs_does_not_cost_each_row_a_timeout(configured, city, relay, failures):
    """With the second limit, the source is never switched off, as if it passed every trial."""
    target = relay(city.port)
    target.faults[z3950.INIT] = ["hang"] * 1000
    sources = configured({"source-failures": failures}, url=target.url("city"), timeout="50ms")
    done = batch(sources, NUMBERED * 2, status=3)
    assert set(columns(done.raw, "status", "missing")) == {("unknown", "city")}
    assert any("city is missing: skipped" in row["remarks"] for row in rows(done.raw))


def test_rows_are_written_as_they_come_and_are_whole_after_a_signal(configured, city, relay,
                                                                    tmp_path):
    target = relay(city.port)
    target.faults[z3950.SEARCH] = [None] * 20 + ["hang"]
    (tmp_path / "list").write_text("\n".join(NUMBERED))
    screen, terminal = pty.openpty()
    sources = configured(url=target.url("city"), connections=1, timeout="600s")
    with open(tmp_path / "out", "wb") as out, subprocess.Popen(
            [PROGRAM, "search", *sources, "--batch", tmp_path / "list", "-f", "csv"], stdout=out,
            stderr=terminal, env=ENVIRONMENT) as process:
        try:
            wait_until(lambda: not target.faults[z3950.SEARCH])
            before = (tmp_path / "out").read_bytes()
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 1
        finally:
            process.kill()
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        told = b""
        while b"breaks off" not in told or not told.endswith(b"\n"):
            told += shown.read(4096)
    titles = columns(before, "hit_title")
    assert titles and titles == [(f"Numbered {n + 1}",) for n in range(len(titles))]
    assert (tmp_path / "out").read_bytes() == before
    assert b"% " in told and f"breaks off after row {len(titles)}\r".encode() in told


def test_a_column_in_doubt_is_refused_with_the_cause(town):
    done = batch(["-s", town], ["ISBN,eISBN", f"{SALT},{NEWTS}"], status=1)
    assert done.out == "" and '"ISBN", "eISBN"; choose one with --column' in done.err
    assert "--batch takes no QUERY" in batch(["-s", town], [SALT], "salt", status=2).err


def test_any_search_can_be_csv_and_no_cell_is_a_formula(both):
    done = srugate("search", *both, "-f", "csv", 'formula or 红楼梦 or salt or title = "9/11"')
    assert sorted(columns(done.raw, "title", "author", "publisher", "edition", "isbn")) == [
        ("'9/11", "", "", "", ""), ("'=1+1 formula", "'@SUM(A1);'=cmd", "'-minus", "'007", ""),
        ("Salt", "Kurlansky, Mark", "", "", "978-0306406157"), ("红楼梦", "", "", "", "")]


def test_csv_has_each_edition_of_a_work_and_fails_if_a_source_is_missing(both, closed_port):
    done = srugate("search", *both, "-s", f"127.0.0.1:{closed_port}/down", "-f", "csv",
                   "--separator", ";", "--group", "works", "mloky", status=1)
    assert sorted(columns(done.raw, "position", "year", "records", separator=";")) == [
        ("1", "1936", "city:c2"), ("1", "1955", "town:t7")]
    assert len(set(columns(done.raw, "work", separator=";"))) == 1 and '"down"' in done.err
