"""Follows the facets that a gateway offers, and checks that each gives the hits that it counts."""

from typing import NamedTuple
from urllib.parse import urlencode

from .gateway import Reply

SRU_SORTS = {"": "", "newest": " sortBy dc.date/sort.descending", "title": " sortBy dc.title"}
SRU_FACETS = "4,2:availability"


class Offer(NamedTuple):
    facet: str
    value: str
    count: int
    link: str


def values(reply):
    """The facets of an SRU reply, each as a list of its values and their counts."""
    return {facet.findtext("{*}index"): [(term.findtext("{*}actualTerm"),
                                          int(term.findtext("{*}count")))
                                         for term in facet.iterfind(".//{*}term")]
            for facet in reply.xml.iterfind(".//{*}facetedResults/{*}facet")}


def counts(reply):
    return {facet: dict(pairs) for facet, pairs in values(reply).items()}


class Pages:
    """Each address is a path. Its list has editions, since those are what facets count."""

    def __init__(self, gateway):
        self.gateway = gateway

    def address(self, query, database="", sort=""):
        return "/?" + urlencode({"query": query, "db": database, "sort": sort, "group": "none",
                                 "correct": "no"})

    def read(self, address):
        return self.gateway.page(address)

    def offers(self, address):
        return [Offer(link.xpath("string(ancestor::section/h2)"), link.findtext("bdi"),
                      int(link.findtext("span").rstrip("+")), link.get("href"))
                for link in self.read(address).xpath("//*[@id='refine']//li/a")]

    def has_hit(self, address, position):
        return bool(self.read(f"{address}&start={position}").xpath("//ol[@class='hits']/li"))


class Sru:
    def __init__(self, gateway):
        self.gateway = gateway

    def address(self, query, database="", sort=""):
        return f"/sru/{database}".rstrip("/") + "?" + urlencode({"query": query + SRU_SORTS[sort]})

    def read(self, address, **parameters):
        return Reply(self.gateway.request("GET", f"{address}&{urlencode(parameters)}"))

    def offers(self, address):
        reply = self.read(address, maximumRecords=0, facetLimit=SRU_FACETS)
        return [Offer(facet.findtext("{*}index"), term.findtext("{*}actualTerm"),
                      int(term.findtext("{*}count")),
                      term.findtext("{*}requestUrl")[len(self.gateway.base):])
                for facet in reply.xml.iterfind(".//{*}facet")
                for term in facet.iterfind(".//{*}term")]

    def has_hit(self, address, position):
        return bool(self.read(address, startRecord=position, maximumRecords=1).hits)


def follow_all(client, address):
    """Gives the offers, and those of them that fall short. A list's own count may be too high, so
    an offer is kept only if there is a hit at the position that it has counted to."""
    offers = client.offers(address)
    return offers, [each for each in offers if not client.has_hit(each.link, each.count)]


def follow_generated(gateway, chance, words, count):
    """Makes that many searches, by page or SRU, of which some are sorted or narrowed already.
    `words` has those to choose from for each database. Yields what follow_all() gives."""
    for number in range(count):
        database = list(words)[number % len(words)]
        client = chance.choice([Pages, Pages, Sru])(gateway)
        address = client.address(chance.choice(words[database]), database,
                                 chance.choice(["", "", "", "newest", "title"]))
        offers = client.offers(address) if chance.random() < 0.3 else []
        yield follow_all(client, chance.choice(offers).link if offers else address)
