"""The books in the collections, and their documents in each layout."""

import json
import unicodedata
from xml.sax.saxutils import escape, quoteattr

from support import reference
from support.marc import record

LANGUAGES = {"cze": "Czech", "eng": "English", "chi": "Chinese", "gre": "Greek, Modern (1453-)"}


def item(id, title, creator=(), subject=(), year=None, language="eng", isbn=(), **rest):
    return {"id": id, "title": [title], "creator": list(creator), "subject": list(subject),
            "year": year, "language": language, "isbn": list(isbn), **rest}


def marc_fields(book):
    """Its 001 is not Solr's id."""
    return reference.marc_fields({**book, "id": f"own-{book['id']}"})


def as_iso2709(fields, escapes=("#29;", "#30;", "#31;")):
    return record(*fields, coding=" ").decode().translate(dict(zip([29, 30, 31], escapes)))


def subfields(field):
    return [(each[0], each[1:]) for each in field[8:].split("$")]


def as_xml(fields):
    def element(field):
        if field < "010":
            return f'<controlfield tag="{field[:3]}">{escape(field[4:])}</controlfield>'
        return (f'<datafield tag="{field[:3]}" ind1="{field[4]}" ind2="{field[5]}">'
                + "".join(f"<subfield code={quoteattr(code)}>{escape(text)}</subfield>"
                          for code, text in subfields(field)) + "</datafield>")
    return ('<?xml version="1.0" encoding="ISO-8859-1"?>\n'
            '<collection xmlns="http://www.loc.gov/MARC21/slim"><record>'
            f'<leader>00000nam a2200000 a 4500</leader>{"".join(map(element, fields))}'
            '</record></collection>')


def as_json(fields):
    return json.dumps({"leader": "00000nam a2200000 a 4500", "fields": [
        {field[:3]: field[4:] if field < "010" else {
            "ind1": field[4], "ind2": field[5],
            "subfields": [{code: text} for code, text in subfields(field)]}} for field in fields]})


def all_words(book):
    return [str(book["id"]), str(book["year"] or ""), *book["title"], *book["creator"],
            *book["subject"]]


def for_vufind(book):
    title = dict.fromkeys(["title", "title_full_unstemmed", "title_sort"], book["title"])
    return {"id": book["id"], "fullrecord": book.get("store", as_iso2709)(marc_fields(book)),
            "allfields_unstemmed": all_words(book), **title, "author2": book["creator"],
            "author_facet": book["creator"], "topic_unstemmed": book["subject"],
            "topic_facet": book["subject"], "publishDateSort": book["year"],
            "language": LANGUAGES[book.get("language", "eng")], "isbn": book.get("isbn"),
            "format": book.get("format", "Book"), **book.get("more", {})}


def for_blacklight(book):
    return {"id": book["id"], "marc_ss": as_xml(marc_fields(book)), "format": "Book",
            "all_text_timv": all_words(book), "title_tsim": book["title"],
            "author_addl_tsim": book["creator"], "subject_tsim": book["subject"],
            "subject_ssim": book["subject"], "pub_date_si": book["year"],
            "language_ssim": "English"}


def for_plain(book):
    return {"number": book["id"], "dc_title": book["title"], "dc_creator": book["creator"],
            "dc_subject": book["subject"], "dc_creator_facet": book["creator"],
            "dc_subject_facet": book["subject"], "year": book["year"], "isbn": book.get("isbn"),
            "language": book.get("language"), "_text_": all_words(book), **book.get("more", {})}


CAPEK = "Čapek, Karel, 1890-1938"
SIGNS = r'Signs "quoted" back\slash a+b (c) [d] {e} f:g h/i j~2 && || ! -k'
BOOKS = [
    item("b1", "Válka s mloky", [CAPEK], ["Salamanders."], 1936, "cze", ["80-7023-149-1 (brož.)"],
         more={"lccn": "n  85012345 ", "doi_str_mv": "10.1000/Ab.182"}),
    item("b2", "Bílá nemoc", [CAPEK], ["Drama"], 1937, "cze", store=as_xml),
    item("b3", "Krakatit", [unicodedata.normalize("NFD", CAPEK)], ["Drama"], 1924, "cze",
         store=as_json),
    item("b4", "The war of the worlds", ["Wells, H. G."], ["War and society"], 1898,
         store=lambda fields: as_iso2709(fields, "\x1d\x1e\x1f"), format="eBook"),
    item("b5", "War diaries, #30; to 45", ["Wells,  Twice Spaced"], ["War"],
         store=lambda fields: as_iso2709(fields, "\x1d\x1e\x1f"),
         more={"title_alt": "Library notes"}),
    item("b6", "中国 图书馆", year=2001, language="chi",
         store=lambda fields: as_iso2709(fields, [r"\u001d", r"\u001e", r"\u001f"])),
    item("b7", "Οδύσσεια", subject=["Poems on war"], year=1999, language="gre"),
    item("b 8/x", SIGNS, year=2020),
    item("b9", "Pond life", store=lambda _: "<other><kind/></other>"),
    {**item("b10", "Broken", store=lambda _: "00099nam a22 and then nothing of any use"),
     "more": {"title": None}},
]
# Its scores are equal, so only the id keeps it in order.
MANY = [item(f"m{n:04}", f"Common word{n}", [f"Writer {n % 7}"], [f"Topic{n % 3}"],
             None if n % 50 == 0 else 1700 + n * 37 % 300, ["ces", "en", "German"][n % 3],
             ["978-80-7023-149-4 (váz.)"] * (n == 1), more={"type": "Text"})
        for n in range(1, 2501)]

DATES = ["1984", "c1984.", "[1984]", "©1984-05", "19840501", "no. 12345, 1984", "1950, c1984",
         "19uu", "n.d.", "0987"]
TAGS = ["en", "en_US", "en-GB", "ENG", "english", "enm", "de-AT", "ger", "ger", "ger"]
RARE = ["author", "description", "publisher", "subtitle"]


def searches(proxy):
    return [each for each in proxy.requests if "sort" in each]
