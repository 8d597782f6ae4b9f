"""Signs, letters and notes in titles: which of them keep two records apart."""

import json

import pytest

from support.gateway import srugate
from support.marc import book, write_marc

DOE = "100 1  $aDoe, Jane"
LONG = "Robustness of the immune response to salt across diagnosis and severity"
GERMAN = "Die Immunantwort auf Salz nach Diagnose und Schweregrad"


def score(title):
    """All else is equal, and a long title leaves room for what might pass as a typo."""
    marc = book("id", title.replace("$", "\0"), DOE, "300    $a12 p.", "028 22 $aBA 45530",
                "020    $a9780306406157", kind="cm")
    return marc.replace(b"\0", b"$")


def article(title, place="v. 25, no. 2, p. 169-178", *fields, author=DOE, host="Brain Injury"):
    return book("id", title, author, f"773 0  $t{host}$g{place}", *fields, kind="ab")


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


# Each row has titles that all differ.
APART = [
    ["C minor", "C♯ minor", "C♭ minor", "C♮ minor", "C𝄪 minor"],
    ["C", "C+", "C++", "C#", "C*", "C--"],
    ["C♯ and D", "C and D♯"],
    ["5", "5%", "5‰", "$5", "€5", "£5", "¥5", "5°", "-5", "±5", "+5", "√5", "5′"],
    ["n 5", "n < 5", "n > 5", "n = 5", "n ≠ 5", "n ≤ 5", "n ≥ 5", "n ≈ 5"],
    ["L spaces", "L∞ spaces", "L′ spaces", "L″ spaces"],
    ["CD4 cells", "CD4+ cells", "CD4− cells"],
    ["102 ways", "10² ways", "10⁻² ways", "1.02 ways"],
    ["x", "x²", "x³", "x₂"],
    ["15 tesla", "1.5 tesla"],
    ["blockers", "α-blockers", "β-blockers", "η-blockers"],
    ["sonatas in A major", "sonatas in E major", "sonatas in B major"],
    ["sonatas in a minor", "sonatas in e minor"],
    ["Sonaten A-Dur", "Sonaten E-Dur"],
    ["vitamin A", "vitamin B"],
    ["vitamin A deficiency", "vitamin deficiency"],
    ["hepatitis A in children", "hepatitis E in children"],
    ["HEPATITIS A VIRUS", "HEPATITIS E VIRUS"],
    ["generation X", "generation Y"],
    ["songs", "songs [high voice]", "songs [low voice]", "songs [Supplement]"],
    ["violins [score]", "violins [parts]", "violins [score and parts]"],
    ["Ohio [text]", "Ohio [atlas]"],
    ["health [Spanish]", "health [Chinese]"],
    ["songs (high voice)", "songs (low voice)"],
    ["airs [arranged for two flutes and harp]", "airs [arranged for two oboes and harp]"],
]
# Each row has ways to write one title.
ALIKE = [
    ["C♯ minor", "C# minor", "C sharp minor", "C-sharp minor", "c♯-minor", "C&#x266F; minor"],
    ["B♭ major", "Bb major", "B flat major", "B-flat major"],
    ["salt & pepper", "salt and pepper", "salt + pepper", "salt, pepper"],
    ["C++", "C ++", "C plus plus", "C＋＋"],
    ["5%", "5 %", "5 percent", "5 per cent"],
    ["−20 °C", "-20°C", "–20 ℃", "-20 degrees C"],
    ["age ≥ 65", "age >= 65", "age > or = 65", "age &gt;=65"],
    ["NF-κB", "NF-kappaB", "NF-kappa B"],
    ["5′-ends", "5'-ends", "5’ ends"],
    ["E=mc²", "E = mc2", "E=mc<sup>2</sup>"],
    ["Ca²⁺", "Ca2+", "Ca(2+)"],
    ["10,000 years", "10 000 years", "10000 years"],
    ["8½ weeks", "8 1/2 weeks"],
    ["1990-1995", "1990 - 1995", "1990–1995", "1990 -1995", "<1990-1995>"],
    ["Java™ games!", "Java® games?", "<<Java>> games", "“Java” — games", "<i>Java</i> games"],
    ["no. 5", "n° 5"],
    ["vitamin A and health", "Vitamin A And Health", "vitamin a and health", "vitamin-A & health"],
    ["salt : a survey", "Salt: A Survey", "salt. A survey", "salt: survey", "salt--a survey"],
    ["ways to a theory", "Ways To A Theory", "ways to theory"],
    ["songs [high voice]", "songs (high voice)", "songs : high voice", "songs. [High voice]."],
    ["salt", "salt [electronic resource]", "salt [Electronic resource]."],
    ["sel", "sel [Texte imprimé]"],
    ["sake", "sake [Japanese]", "sake. [Article in Japanese]", "sake [letter] [in Japanese]"],
    ["Ἡ ἀγορὰ στὴ Μεσόγειο", "Η αγορα στη Μεσογειο"],
]


@pytest.mark.parametrize("start", ["On ", "Collected studies, exercises and other pieces on "])
@pytest.mark.parametrize("titles", APART, ids=lambda titles: titles[1])
def test_a_sign_keeps_titles_apart(count_hits, start, titles):
    assert count_hits(*(score(start + title) for title in titles)) == len(titles)


@pytest.mark.parametrize("titles", ALIKE, ids=lambda titles: titles[0])
def test_the_way_a_sign_is_typed_does_not(count_hits, titles):
    assert count_hits(*(book("id", f"Studies of {title}", DOE) for title in titles)) == 1


@pytest.mark.parametrize("one, other, hits", [
    ("TNF-α", "TNF-a", 1), ("TNF-α", "TNF", 2), ("TNF-β", "TNF-a", 2), ("TNF-α", "TNF-b", 2),
    ("hepatitis A", "hepatitis E", 2), ("salt [score]", "salt [parts]", 2)])
def test_articles_on_the_same_pages(count_hits, one, other, hits):
    assert count_hits(*(article(f"Acute stroke and the role of {each}")
                        for each in (one, other))) == hits


@pytest.mark.parametrize("note", ["[das Buch zum Film]", "[1991]"])
def test_a_supplied_subtitle_or_date_may_be_left_out(count_hits, note):
    assert count_hits(score("Die Pinguine"), score(f"Die Pinguine : {note}")) == 1


def test_a_title_without_the_sign_does_not_join_two_others(count_hits):
    titles = ["Quartz", "Quartz :$bthe α phase", "Quartz :$bthe β phase"]
    assert count_hits(*(book("id", title, DOE, "300    $a12 p.") for title in titles)) == 2


def test_a_subtitle_with_a_sign_may_be_left_out(count_hits):
    titles = ["Salt :$bthe β phase", "Salt"]
    assert count_hits(*(book("id", title, DOE, "300    $a12 p.") for title in titles)) == 1


@pytest.mark.parametrize("note", [
    ".[Erratum appears in Brain Inj. 2013;27(3):377 Note: Small, Sarah K [added]]",
    ".[Erratum appears in Brain Inj. 2013;27(3):377 Note: Dosage error in",
    "... [corrected][published erratum appears in Brain Inj. 2013 Mar;27(3):377]",
    ".[Retraction in Doe J. Brain Inj. 2014;28(1):1; PMID: 1]", ".[see comment]",
    ".[Summary for patients in Ann Intern Med. 2011;1:I20]", " [In Process Citation]",
    ".[Update of Cochrane Database Syst Rev. 2009;(2):CD000029]",
    ". [Review] [45 refs]", ". Erratum in: Brain Inj. 2013;27(3):377",
    " (Retracted article. See vol. 28, pg. 1, 2014)"])
def test_a_databases_note_is_no_part_of_the_title(count_hits, note):
    assert count_hits(article(LONG, "2000"), article(LONG + note, "2000")) == 1


@pytest.mark.parametrize("form", [
    "Erratum: {}", "{} [Erratum]", "{}.[Erratum for Brain Inj. 2011;25(2):169-78]",
    "{}.[Retraction of Doe J. Brain Inj. 2011;25(2):169-78]", "Correction to: {}", "Re: {}",
    "Comment on “{}”", "{} [letter; comment]", "{}: author's reply", "Response to: {}",
    "{} (vol 25, pg 169, 2011)"])
def test_a_response_is_not_its_article(count_hits, form):
    noted = article(LONG + ".[Erratum appears in Brain Inj. 2013;27(3):377]", "v. 25")
    assert count_hits(article(form.format(LONG), "v. 25"), noted, article(LONG, "v. 25")) == 2


def test_a_reply_is_not_the_comment_whose_page_and_doi_it_shares(count_hits):
    assert count_hits(*(article(f"{LONG}: {kind}", "v. 25, p. 9", "024 7  $a10.1000/a$2doi")
                        for kind in ("comment", "reply"))) == 2


@pytest.mark.parametrize("title, place", [
    (f"[{LONG}]", "v. 25, no. 2, p. 169-178"), (f"[{LONG}]. [German]", "v. 25, p. 169-78"),
    (f"[{LONG}].[Erratum appears in Brain Inj. 2013;27(3):377]", "v. 25, p. 169")])
def test_a_translated_title_joins_the_original(count_hits, title, place):
    assert count_hits(article(GERMAN), article(title, place, host="Brain Inj.")) == 1


@pytest.mark.parametrize("one, other", [
    (article(GERMAN), article(LONG)),
    (article(GERMAN), article(f"[{LONG}]", "v. 25, no. 2, p. 169-170")),
    (article(GERMAN), article(f"[{LONG}]", "v. 25, no. 3, p. 169-178")),
    (article(GERMAN), article(f"[{LONG}]", host="Nervenarzt")),
    (article(GERMAN), article(f"[{LONG}]", author="100 1  $aRoe, Karel")),
    (article(GERMAN), article(f"[Comment on: {LONG}]")),
    (article(GERMAN, "v. 25, p. 169"), article(f"[{LONG}]", "v. 25, p. 169")),
    (article("[Falls in hospital]"), article(f"[{LONG}]")),
    (article("Preludes in C minor"), article("[Preludes in C♯ minor]")),
], ids=["no brackets", "pages", "issue", "journal", "author", "comment", "one page",
        "two translations", "sign"])
def test_a_translated_title_needs_all_else_to_agree(count_hits, one, other):
    assert count_hits(one, other) == 2
