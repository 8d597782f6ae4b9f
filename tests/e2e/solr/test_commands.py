"""probe, check, cql and the status page, with a Solr source."""

import json

import yaml

from support.gateway import srugate


def test_probe_proposes_a_map_that_works(serve, many):
    proposed = yaml.safe_load(srugate("probe", many).out)["sources"]["many"]
    assert proposed["id"] == "number" and proposed["fields"]["creator"] == "dc_creator"
    assert proposed["indexes"]["dc.title"] == "dc_title"
    assert proposed["indexes"]["dc.date"] == "year"
    assert proposed["facets"]["subject"] == "dc_subject_facet" and proposed["sorts"] == ["date"]
    assert serve({"s": proposed}).found("word8 and language=ger and date=1996") == ["m0008"]


def test_probe_recognises_a_portal(books):
    printed = srugate("probe", books).out
    assert yaml.safe_load(printed)["sources"]["books"] == {"url": books, "system": "vufind"}
    assert "Check the fields" not in printed and "bath.isbn" in printed


def test_status_and_explain(portal):
    assert portal.found("mloky", "books") == ["b1"]
    assert "VuFind" in portal.request("GET", "/status").text
    assert portal.get("books").xml.find(".//{*}indexInfo") is not None


def test_probe_does_not_approve_a_wrong_field(many, tmp_path):
    config = tmp_path / "srugate.yaml"
    config.write_text(json.dumps({"sources": {"s": {
        "url": many, "indexes": {"title": "dc_subject", "creator": "dc_creator"}}}}))
    proposed = yaml.safe_load(srugate("probe", "-c", config, "s").out)["sources"]["s"]
    assert proposed["indexes"] == {"dc.title": "none", "dc.creator": "dc_creator"}


def test_the_query_that_was_sent_is_shown(many):
    assert 'dc_title:"word7"' in srugate("search", "--explain", "-s", many, "title=word7").out


def test_check_and_cql(books, tmp_path):
    config = tmp_path / "srugate.yaml"
    source = {"url": books, "system": "vufind", "known-item": "mloky"}
    config.write_text(json.dumps({"sources": {"s": source}}))
    assert 'ok, 1 hit for "mloky"' in srugate("check", "--live", "-c", config).out
    assert srugate("cql", "-c", config, "-s", "s", "publisher=odeon not date<1990").out == (
        'publisher:"odeon" AND NOT publishDateSort:["0000" TO "1990"}\n')
