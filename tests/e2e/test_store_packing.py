"""A store keeps records and their words compressed, and gives back exactly what it was given."""

import json
import sqlite3
from contextlib import closing

from support.gateway import srugate
from support.marc import book, record, write_marc

NOTE = "500    $aThe sea, the (salt) marsh & U.S. rivers: Příliš žluťoučký kůň, 盐的历史."


def with_entries_swapped(marc):
    return marc[:36] + marc[48:60] + marc[36:48] + marc[60:]


def test_records_with_irregular_directories_come_back_byte_for_byte(load, db):
    wrong_length = book("3", "Wrong length")
    content = b"".join([
        book("1", "Regular", NOTE),
        with_entries_swapped(book("2", "Out of order", NOTE)),
        wrong_length[:27] + b"0099" + wrong_length[31:],
        book("4", "Terminator \x1e inside", NOTE),
        record("001 5", "245 00 $aLong field", "505    $a" + "chapter " * 2000),
        record("001 6", "245 00 $aLarge", *(f"500    $a{n} " + "x" * 900 for n in range(150)))])
    assert "6 records loaded" in load(content).out
    assert srugate("export", "--format", "marc", db).raw == content
    with closing(sqlite3.connect(db)) as store:
        (size,), = store.execute("SELECT sum(length(data)) FROM records")
    assert size < len(content) / 10


def test_the_words_of_a_replaced_record_go_with_it(store, serve, tmp_path):
    long_word = "z" * 300
    url = store(*(book(f"b{n}", f"Salt of the earth {n}", NOTE) for n in range(70)),
                book("x", f"Pepper {long_word}", NOTE))
    srugate("load", "--id", "001", url, write_marc(tmp_path / "new.mrc", [
        book("b40", "Earth without salt"), book("b3", "Earth, air and salt", NOTE)]))
    gateway = serve({"s": url})
    assert gateway.found("title=earth prox/distance<=2/ordered title=salt") == ["b40"]
    assert gateway.search("marsh").total == 70
    assert gateway.scan("title=z", maximumTerms=1).terms == [(long_word, 1)]
    assert gateway.found(long_word) == ["x"]
    config = tmp_path / "check.yaml"
    config.write_text(json.dumps({"sources": {"s": url}}))
    assert "71 records, no damage found" in srugate("check", "-c", config).out


def test_masks_and_prox_are_settled_by_the_index_only_where_it_can_tell(serve, store_url, tmp_path):
    def about(id, *subjects):
        return book(id, "Minerals", *(f"650  0 $a{each}" for each in subjects))
    srugate("load", store_url, write_marc(tmp_path / "in.mrc", [
        about("next", "Salt pan"), about("back", "Pan of salt"),
        about("far", "Salt in a very wide pan"), about("twice", "Salt upon salt"),
        about("edges", "Rock salt", "Pan handles"), about("across", "Salt mines", "Frying pan"),
        about("long", "z" * 300 + "alt"), about("cut", "z" * 197 + "alt" + "z" * 9),
        about("czech", "Sůl země")]))
    gateway = serve({"s": store_url})
    for query, ids in [
            ("subject=salt prox/distance<=1 subject=pan", "next"),
            ("subject=salt prox/distance<3 subject=pan", "back next"),
            ("subject=salt prox/distance<=4 subject=pan", "back next"),
            ("subject=salt prox/distance<=5 subject=pan", "back far next"),
            ("subject=salt prox/distance<=5/ordered subject=pan", "far next"),
            ("subject=salt prox/distance<=2 subject=salt", "twice"),
            ("subject=*alt", "across back edges far long next twice"),
            ('subject="^*alt"', "across far long next twice"),
            ('subject="?alt^"', "back edges twice"),
            ('subject="*alt pan"', "next"),
            ("subject=s?l", "czech"), ("subject=z*t", "long"), ("title=*alt", "")]:
        assert gateway.found(query) == ids.split(), query
