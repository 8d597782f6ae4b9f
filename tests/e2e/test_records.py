"""Crosswalks and OpenURLs in replies. tests/unit/records.c has the cases for their rules."""

import pytest

from support.marc import book, dc_file


@pytest.fixture
def show(serve, store, tmp_path):
    def run(item, schema="dc", **settings):
        source = dc_file(tmp_path / "dc.xml", item) if isinstance(item, dict) else item
        gateway = serve({"s": store(source)}, **settings)
        return gateway.search("cql.allRecords=1", recordSchema=schema).hits[0]
    return run


def test_marc_is_served_as_dc_with_its_link(show):
    hit = show(book("1", "Salt", "020    $a0-306-40615-2 (pbk.)"))
    assert hit.dc == {"title": ["Salt"], "date": ["2000"], "type": ["Text"], "language": ["eng"],
                      "identifier": ["urn:isbn:0306406152", hit.link]}
    assert (hit.openurl["rft.btitle"], hit.openurl["rft.isbn"]) == ("Salt", "0306406152")


def test_dc_is_served_as_marc_with_its_link(show):
    hit = show({"title": "One", "creator": "A, B"}, "marcxml")
    assert hit.marc[1:] == ["100 1  $aA, B", "245 00 $aOne", f"856 42 $u{hit.link}$yOpenURL"]


def test_links_lead_to_the_configured_resolver(show):
    item = book("1", "A", "024 7  $a10.1000/a&b$2doi")
    hit = show(item, resolver="https://resolver.example.org/find?site=x")
    assert hit.link.startswith("https://resolver.example.org/find?site=x&url_ver=")
    assert hit.openurl["rft_id"] == "info:doi/10.1000/a&b"
    assert show(item, public_url="https://example.org/gate/").link.startswith(
        "https://example.org/gate/openurl?")


def test_a_database_can_keep_links_out_of_its_records(gateway):
    hit = gateway.search("nemoc", "copy").hits[0]
    assert hit.link and not any(line.startswith("856") for line in hit.marc)
    assert gateway.search("nemoc", "local").hits[0].marc[-1].startswith("856")
