"""What a server keeps in memory of a store never makes an answer differ from a first one."""

import collections
import shutil

from support.gateway import srugate
from support.marc import book, write_marc

# Each word is in every so many records, so its list is a bitmap or is short, in many pieces or one.
STEPS = {"every": 1, "half": 2, "third": 3, "few": 70, "fewer": 110, "rare": 1500}
COUNT = 1501


def subjects(gateway, query, **parameters):
    reply = gateway.get(query=query, facetLimit="3:dc.subject", **parameters)
    return [(each.findtext("{*}actualTerm"), int(each.findtext("{*}count")))
            for each in reply.xml.iterfind(".//{*}facet//{*}term")]


def about(id, word, subject):
    return book(id, f"Common {word}", f"650  0 $a{subject}")


def test_common_and_rare_words_are_combined_ranked_and_counted(serve, store):
    def title(n):
        return " ".join(word + "word" for word, step in STEPS.items() if n % step == 0)
    best = 1320
    gateway = serve({"s": store(*(
        book(f"b{n}", title(n) + " and more" * (n != best) + " too", f"650  0 $aTopic {n % 17}")
        for n in range(COUNT)))})
    having = {word: set(range(0, COUNT, step)) for word, step in STEPS.items()}
    for one, other in [("half", "third"), ("few", "half"), ("third", "few"), ("few", "fewer"),
                       ("rare", "few")]:
        for operator, found in [("and", having[one] & having[other]),
                                ("or", having[one] | having[other]),
                                ("not", having[one] - having[other])]:
            counts = collections.Counter(f"Topic {n % 17}" for n in found)
            assert subjects(gateway, f"{one}word {operator} {other}word", maximumRecords=0) == (
                sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:3])
    assert gateway.search("everyword and thirdword and fewerword").ids[:2] == [f"b{best}", "b330"]
    assert gateway.found('title adj "thirdword fewerword"') == sorted(
        f"b{n}" for n in range(330, COUNT, 330))


def test_hits_are_ranked_across_the_blocks_of_a_long_list(serve, store):
    count, best = 8300, [9, 4000, 8250]
    gateway = serve({"s": store(*(
        book(f"b{n}", "Salt" if n in best else "Salt pan") for n in range(count)))})
    assert gateway.search("salt", count=5).ids == [f"b{n}" for n in [*best, 0, 1]]
    assert gateway.search("salt", start=count - 1).ids == ["b8298", "b8299"]


def test_hits_and_facets_follow_a_load(serve, store_url, tmp_path):
    def load(*records):
        srugate("load", "--id", "001", store_url, write_marc(tmp_path / "in.mrc", records))
    load(about("a", "salt", "Mines"), about("b", "salt", "Mines"), about("c", "salt", "MINES"))
    gateway = serve({"s": store_url}, limits={"result-reuse": "1ms"})
    assert subjects(gateway, "salt") == [("Mines", 3)]
    load(about("a", "sugar", "Mines"), about("b", "salt", "Seas"), about("d", "salt", "Seas"))
    assert subjects(gateway, "salt and common") == [("Seas", 2), ("MINES", 1)]


def test_hits_and_facets_follow_a_copy_that_has_had_other_changes(serve, load, db, tmp_path):
    load(about("a", "salt", "Mines"))
    copy = shutil.copy(db, tmp_path / "copy.db")
    last = about("z", "sugar", "Canes")
    load(about("b", "salt", "Mines") + last)
    srugate("load", copy, write_marc(tmp_path / "other.mrc", [about("c", "pepper", "Seas"), last]))
    gateway = serve({"s": f"sqlite:{db}"})
    assert subjects(gateway, "salt or pepper") == [("Mines", 2)]
    copy.rename(db)
    assert subjects(gateway, "pepper or salt") == [("Mines", 1), ("Seas", 1)]
