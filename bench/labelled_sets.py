"""The labelled sets of duplicates in ../shared/data, as MARC 21.

Each gives its records by id, its pairs of duplicates, and what source each record is to have.
"""

import csv
import itertools
import json
import re

from support import DATA
from support.marc import record

FOLDER = DATA / "duplicates"


def field(tag, *pairs):
    subfields = "".join(f"${code}{str(text).replace('$', '')}" for code, text in pairs if text)
    return [f"{tag}    {subfields}"] if subfields else []


def describe(id, year, *fields, kind="am", form=" "):
    fixed = f"008 260101s{year or '':4.4}    xx      {form}     {form}         d"
    return record(f"001 {id}", fixed, *itertools.chain(*fields), kind=kind)


def article(id, title, names, journal, year, place=""):
    authors = [field("700" if n else "100", ("a", name)) for n, name in enumerate(names)]
    return describe(id, year, field("245", ("a", title)), *authors,
                    field("773", ("t", journal), ("g", place)), kind="ab")


def rows(name, encoding="utf-8"):
    with open(FOLDER / name, encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


def pairs_in(groups):
    return {frozenset(pair) for group in groups for pair in itertools.combinations(group, 2)}


def dblp_acm():
    records, sources = {}, {}
    for name, encoding in ("DBLP2", "latin-1"), ("ACM", "utf-8"):
        for row in rows(f"dblp-acm/{name}.csv", encoding):
            records[row["id"]] = article(row["id"], row["title"], row["authors"].split(", "),
                                         row["venue"], row["year"])
            sources[row["id"]] = name
    labels = rows("dblp-acm/DBLP-ACM_perfectMapping.csv")
    return records, pairs_in(row.values() for row in labels), sources


def stroke():
    records = {}
    for row in rows("bib-dedupe-stroke/records_pre_merged.csv"):
        parts = [("v.", row["volume"]), ("no.", row["number"]), ("p.", row["pages"])]
        place = ", ".join(" ".join(part) for part in parts if part[1])
        records[row["ID"]] = article(row["ID"], row["title"], row["author"].split(" and "),
                                     row["journal"], row["year"], place)
    groups = rows("bib-dedupe-stroke/merged_record_ids.csv")
    return records, pairs_in(row["merged_ids"].split(";") for row in groups), None


def swissbib_record(row):
    """Its export runs surname and forename together, and has one code for kind and carrier."""
    code = row["format"][0]
    kinds = {"BK01": "aa", "BK": "am", "CR": "as", "MU01": "cm", "MU": "jm", "VM": "gm",
             "MP": "em", "CF": "mm"}
    kind = kinds.get(code[:4]) or kinds[code[:2]]
    names = [field(tag, ("a", re.sub(r"(?<=[^\W\dA-Z_])(?=[A-Z])", ", ", name, count=1)))
             for tag in ("100", "700") for name in row["person"][tag]]
    bodies = [field(tag, ("a", name)) for tag in ("110", "710") for name in row["corporate"][tag]]
    numbers = [field("022" if re.fullmatch(r"\d{4}-\d{3}.", each) else "020", ("a", each))
               for each in row["isbn"]]
    numbers += [field("024", ("a", each)) for each in row["doi"][-1:]]
    numbers += [field("035", ("a", each)) for each in row["035liste"]]
    return describe(
        row["docid"], row["pubyear"], *numbers, *names, *bodies,
        field("028", ("a", row["musicid"])), field("034", ("b", row["scale"])),
        field("245", *zip("abpppp", row["ttlfull"]["245"])), field("250", ("a", row["edition"])),
        field("260", *(("b", each) for each in row["pubword"])),
        field("300", *(("a", each) for each in row["pages"][:1])),
        field(*("773", ("g", "".join(row["part"][:1]))) if kind == "aa"
              else ("490", ("v", "".join(row["part"][:1])))),
        kind=kind, form={"53": "o", "47": "b"}.get(code[-2:], " "))


def swissbib_rows():
    return [json.loads(line) for name in ("slave", "unique")
            for line in (FOLDER / f"swissbib-gold/{name}.jsonl").read_bytes().splitlines()]


def swissbib():
    records = {row["docid"]: swissbib_record(row) for row in swissbib_rows()}
    groups = {}
    for line in (FOLDER / "swissbib-gold/clusters.tsv").read_text().splitlines()[1:]:
        groups.setdefault(line.split()[0], []).append(line.split()[1])
    return records, pairs_in(groups.values()), None


def swissbib_networks():
    """The library network that each record came from, by the prefix of its first local number."""
    return {row["docid"]: next(each.partition(")")[0] for each in row["035liste"]
                               if not each.startswith("(OCoLC)"))
            for row in swissbib_rows()}


def swissbib_twins():
    """Pairs with one standard number, title, year, edition and format, whatever their labels."""
    holders = {}
    for row in swissbib_rows():
        numbers = [each.split()[0].replace("-", "") for each in row["isbn"] + row["doi"]]
        numbers += [each for each in row["035liste"] if each.startswith("(OCoLC)")]
        title = re.sub(r"\W", "", "".join(row["ttlfull"]["245"]).casefold())
        for number in numbers:
            key = number, title, row["pubyear"][:4], row["edition"], row["format"][0]
            holders.setdefault(key, set()).add(row["docid"])
    return pairs_in(holders.values())


def princeton():
    """Only some pairs are labelled, so this gives the distinct ones too."""
    labelled = json.loads((FOLDER / "princeton-labelled-pairs.json").read_text())
    records = {
        row["id"]: describe(
            row["id"], row["publication_year"], field("100", ("a", row["author"])),
            field("245", ("a", row["title"])), field("250", ("a", row["edition"])),
            field("260", ("b", row["publisher_name"])), field("300", ("a", row["pagination"])),
            kind=row["type_of"] + "m", form="o" if row["is_electronic_resource"] else " ")
        for pairs in labelled.values() for pair in pairs for row in pair["__value__"]}
    match, distinct = (pairs_in([row["id"] for row in pair["__value__"]] for pair in labelled[kind])
                       for kind in ("match", "distinct"))
    return records, match, distinct
