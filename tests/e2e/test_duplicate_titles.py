"""The rules for titles reach a search. tests/unit/match_titles.c has the cases for each rule."""

import json

import pytest

from support.gateway import srugate
from support.marc import book, write_marc

DOE = "100 1  $aDoe, Jane"
LONG = "Robustness of the immune response to salt across diagnosis and severity"
GERMAN = "Die Immunantwort auf Salz nach Diagnose und Schweregrad"


def article(title, place="v. 25, no. 2, p. 169-178"):
    return book("id", title, DOE, f"773 0  $tBrain Injury$g{place}", kind="ab")


@pytest.fixture
def count_hits(tmp_path):
    def run(*records):
        files = {f"s{n}": write_marc(tmp_path / f"{n}.mrc", [each]).name
                 for n, each in enumerate(records)}
        (tmp_path / "c.yaml").write_text(json.dumps({"sources": files}))
        found = srugate("search", "-c", tmp_path / "c.yaml", "-f", "json", "-n", "99",
                        "cql.allRecords=1")
        return len(json.loads(found.raw)["records"])
    return run


def test_the_way_a_sign_is_typed_does_not_keep_titles_apart(count_hits):
    titles = ["C♯ minor", "C# minor", "C sharp minor", "C-sharp minor", "c♯-minor",
              "C&#x266F; minor"]
    assert count_hits(*(book("id", f"Studies of {title}", DOE) for title in titles)) == 1


def test_a_title_without_the_sign_does_not_join_two_others(count_hits):
    titles = ["Quartz", "Quartz :$bthe α phase", "Quartz :$bthe β phase"]
    assert count_hits(*(book("id", title, DOE, "300    $a12 p.") for title in titles)) == 2


def test_a_response_is_not_its_article(count_hits):
    noted = article(LONG + ".[Erratum appears in Brain Inj. 2013;27(3):377]", "v. 25")
    assert count_hits(article(f"Erratum: {LONG}", "v. 25"), noted, article(LONG, "v. 25")) == 2


def test_a_translated_title_joins_the_original(count_hits):
    assert count_hits(article(GERMAN), article(f"[{LONG}]")) == 1
