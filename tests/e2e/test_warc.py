"""The files of an archive: what other tools read in them, `verify`, `reindex`, and faults."""

import gzip
import json
import random
import shutil
from types import SimpleNamespace

import pytest

from support import warc
from support.faults import Faults, sample
from support.gateway import srugate
from support.sites import Site, page

NOISE = random.Random(1).randbytes(150_000)
LINKS = ["a.html", "copy.html", "packed.html", "článek.html?b=1&a=2", "moved", "gone.html",
         "large.html"]
FILES = {
    "index.html": page("Home", '<img src="noise.png">', LINKS),
    "a.html": page("First"),
    "copy.html": page("First"),
    "packed.html": page("Packed", "many words " * 500),
    "článek.html": page("Third"),
    "large.html": page("Large", "x " * 150_000),
    "noise.png": NOISE,
}
RULES = """add_header Set-Cookie "session=crumb";
           location = /packed.html { gzip on; gzip_min_length 1; }
           location = /moved { return 301 /a.html; }"""


def configure(folder, site, archive="warcs", **settings):
    harvest = site.harvest(archive=str(folder / archive), **settings)
    config = folder / "config.yaml"
    config.write_text(json.dumps(
        {"sources": {"s": {"url": f"sqlite:{folder}/store.db", "harvest": harvest}}}))
    return config


def crawl(config):
    return srugate("harvest", "-c", config, "s")


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A site that has been crawled twice, and has changed one page in between."""
    folder = tmp_path_factory.mktemp("warc")
    with Site(folder / "site", FILES, RULES) as site:
        config = configure(folder, site, user="reader", password="sesame", document_size=200_000)
        crawl(config)
        site.write({"a.html": page("Changed")})
        crawl(config)
        records, index = warc.read(folder / "warcs")
        yield SimpleNamespace(site=site, config=config, folder=folder / "warcs", records=records,
                              index=index)


def captures(crawled, path):
    return [each for each in crawled.records
            if each.url == crawled.site.url(path) and each.type in ("response", "revisit")]


@pytest.fixture
def archive(crawled, tmp_path):
    return shutil.copytree(crawled.folder, tmp_path / "warcs")


def faults(folder):
    done = srugate("verify", folder, status=1)
    assert f"`srugate reindex {folder}`" in done.err
    return [(state, path.removeprefix(f"{folder}/"), int(offset), text)
            for state, path, offset, text in (line.split("\t") for line in done.out.splitlines())]


def test_warcio_reads_every_record_and_gets_the_sites_bytes(crawled):
    files = sorted(crawled.folder.glob("*.warc.gz"))
    assert [each.fields["warc-record-id"] for each in crawled.records] == [
        fields["WARC-Record-ID"] for file in files for fields in warc.members(file)]
    assert [each.type for each in crawled.records if each.offset == 0] == ["warcinfo"] * 2
    for path, content in [("", FILES["index.html"]), ("a.html", FILES["a.html"]),
                          ("packed.html", FILES["packed.html"]), ("noise.png", NOISE),
                          ("%C4%8Dl%C3%A1nek.html?b=1&a=2", FILES["článek.html"])]:
        first = captures(crawled, path)[0]
        assert first.body == (content if isinstance(content, bytes) else content.encode())
        assert first.fields["warc-payload-digest"] == warc.sha256(first.body)
        assert first.headers["content-length"] == str(len(first.body))
    packed = captures(crawled, "packed.html")[0].headers
    assert packed["x-crawler-content-encoding"] == "gzip"
    assert packed["x-crawler-transfer-encoding"] == "chunked"
    assert captures(crawled, "a.html")[-1].body == page("Changed").encode()
    assert captures(crawled, "moved")[0].headers["location"] == crawled.site.url("a.html")
    assert captures(crawled, "gone.html")[0].line == "HTTP/1.1 404 Not Found"
    large = captures(crawled, "large.html")[0]
    assert large.fields["warc-truncated"] == "length"
    assert FILES["large.html"].encode().startswith(large.body)


def test_unchanged_content_is_a_revisit_of_its_original(crawled):
    original, copies = captures(crawled, "a.html")[0], captures(crawled, "copy.html")
    assert [each.profile for each in copies] == ["identical-payload-digest", "server-not-modified"]
    for each in copies:
        assert each.body == b""
        assert [each.fields[f"warc-{name}"] for name in
                ("refers-to", "refers-to-target-uri", "refers-to-date", "payload-digest")] == [
            original.fields[f"warc-{name}"] for name in
            ("record-id", "target-uri", "date", "payload-digest")]
    assert [each.line for each in copies] == ["HTTP/1.1 200 OK", None]


def test_each_response_has_its_request_without_password_or_cookie(crawled):
    requests = {each.fields["warc-concurrent-to"]: each
                for each in crawled.records if each.type == "request"}
    assert set(requests) == {each.fields["warc-record-id"] for each in crawled.records
                             if each.type in ("response", "revisit")}
    request = requests[captures(crawled, "a.html")[0].fields["warc-record-id"]]
    assert request.line == "GET /a.html HTTP/1.1" and "srugate" in request.headers["user-agent"]
    for file in crawled.folder.glob("*.warc.gz"):
        text = gzip.decompress(file.read_bytes()).lower()
        assert not [each for each in (b"authorization", b"sesame", b"crumb") if each in text]


def test_the_index_is_the_one_that_warcio_makes(crawled):
    def comparable(entries):
        return sorted(({name: str(value) for name, value in each.items()} for each in entries),
                      key=lambda each: (each["filename"], int(each["offset"])))

    assert comparable(warc.cdxj(crawled.folder)) == comparable(crawled.index)


def test_verify_checks_the_archives_of_a_source(crawled):
    for store in "s", "store.db":
        done = srugate("verify", "-c", crawled.config, store, cwd=crawled.config.parent)
        assert f"{len(crawled.index)} sound captures in 2 files, and 0 faults" in done.err


def test_verify_names_a_changed_byte_and_what_it_costs(crawled, archive):
    first, revisit = captures(crawled, "noise.png")
    with open(archive / first.filename, "r+b") as file:
        file.seek(first.offset + 70_000)
        file.write(b"changed")
    found = faults(archive)
    assert [each[:3] for each in found] == [("damaged", first.filename, first.offset),
                                            ("lost", first.filename, first.offset),
                                            ("no original", revisit.filename, revisit.offset)]
    assert first.url in found[1][3] and first.url in found[2][3]


def test_verify_finds_a_file_that_is_cut_or_missing(crawled, archive):
    last = crawled.records[-1]
    with open(archive / last.filename, "r+b") as file:
        file.truncate(last.offset)
    assert [each[:3] for each in faults(archive)] == [("damaged", last.filename, last.offset)]
    (archive / last.filename).unlink()
    assert faults(archive) == [("missing", last.filename, 0, "the file is missing")]
    srugate("reindex", archive)
    assert "in 1 file, and 0 faults" in srugate("verify", archive).err


def test_reindex_makes_the_same_indexes_from_the_warc_files(archive):
    first, second = sorted(archive.glob("*.cdxj"))
    before = first.read_text(), second.read_text()
    first.write_text(before[0].replace('"301"', '"302"'))
    second.unlink()
    with open(archive / "lookup.db", "r+b") as file:
        file.seek(-2000, 2)
        file.write(b"changed")
    line = before[0].rindex("\n", 0, before[0].index('"301"')) + 1
    assert [each[:3] for each in faults(archive)] == [
        ("wrong index", first.name, line), ("wrong index", second.name, 0),
        ("wrong index", "lookup.db", 0)]
    srugate("reindex", archive)
    assert (first.read_text(), second.read_text()) == before
    srugate("verify", archive)


def test_a_folder_that_is_no_archive_is_left_alone(tmp_path):
    for command in "verify", "reindex":
        assert "cannot find the files of an archive" in srugate(command, tmp_path, status=1).err
    assert not list(tmp_path.iterdir())


def test_a_crawl_fetches_whole_the_version_that_the_archive_lacks(tmp_path):
    def kept():
        return [fields["WARC-Payload-Digest"] for file in sorted(archive.glob("*.warc.gz"))
                for fields in warc.members(file)
                if fields["WARC-Type"] == "response" and fields["WARC-Target-URI"] == site.url()]

    archive, old, new = tmp_path / "warcs", page("Old"), page("New")
    with Site(tmp_path / "site", {"index.html": old}) as site:
        crawl(configure(tmp_path, site))
        site.write({"index.html": new})
        crawl(configure(tmp_path, site, archive="elsewhere"))
        crawl(config := configure(tmp_path, site))
        assert kept() == [warc.sha256(old.encode()), warc.sha256(new.encode())]
        max(archive.glob("*.warc.gz")).unlink()
        crawl(config)
        assert kept() == [warc.sha256(old.encode()), warc.sha256(new.encode())]


@pytest.mark.parametrize("fault", ["kill", "fail", "full"])
def test_the_crawl_after_a_fault_leaves_a_whole_archive(tmp_path, fault_library, fault):
    files = {"index.html": page("Home", '<img src="noise.png">', ["a.html"]),
             "a.html": page("First"), "noise.png": NOISE}
    folder, archive = tmp_path / "files", tmp_path / "files/warcs"
    injected = Faults(fault_library, archive)
    with Site(tmp_path / "site", files) as site:
        folder.mkdir()
        steps = injected.steps("harvest", "-c", configure(folder, site), "s")
        in_files = [number for number, step in enumerate(steps, 1) if "lookup.db" not in step]
        anywhere = range(1, len(steps) + 1)
        for step in sorted({*sample(in_files, 1, fault), *sample(anywhere, 1, fault)}):
            print(f"{fault} at step {step}: {steps[step - 1]}")
            shutil.rmtree(folder)
            folder.mkdir()
            config = configure(folder, site)
            done = injected.run(fault, step, "harvest", "-c", config, "s")
            assert done.returncode <= 0 or "warcs" in done.err or "disk is full" in done.err
            crawl(config)
            srugate("verify", archive)
            assert {each.suffix for each in archive.iterdir()} == {".gz", ".cdxj", ".db"}
            kept = {fields["WARC-Payload-Digest"] for file in archive.glob("*.warc.gz")
                    for fields in warc.members(file) if fields["WARC-Type"] == "response"}
            assert kept >= {warc.sha256((site.root / name).read_bytes()) for name in files}
