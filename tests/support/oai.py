"""OAI-PMH replies for a repository that gets it wrong on purpose, and a small harvester."""

from xml.sax.saxutils import escape

from lxml import etree

OAI = "{http://www.openarchives.org/OAI/2.0/}"

BAD_REQUESTS = {
    "badVerb": ["", "verb=identify", "verb=Identify&verb=Identify"],
    "badArgument": [
        "verb=Identify&x=1", "verb=ListRecords", "verb=GetRecord&metadataPrefix=oai_dc",
        "verb=ListRecords&metadataPrefix=oai_dc&resumptionToken=x", "verb=ListSets&%FF=1",
        "verb=ListRecords&metadataprefix=oai_dc", "verb=ListRecords&metadataPrefix=a%20b",
        "verb=GetRecord&metadataPrefix=oai_dc&identifier=%25%25",
        *("verb=ListRecords&metadataPrefix=oai_dc&" + rest for rest in [
            "metadataPrefix=oai_dc", "from=2001-02-30", "from=2001", "set=", "set=a::b",
            "from=2002-01-01&until=2001-01-01", "from=2001-01-01&until=2002-01-01T00:00:00Z"])],
    "badResumptionToken": ["verb=ListSets&resumptionToken=x", "verb=ListRecords&resumptionToken=<",
                           "verb=ListRecords&resumptionToken=oai_dc,1,0,0,9,0,0,"],
    "cannotDisseminateFormat": ["verb=ListRecords&metadataPrefix=x"],
    "idDoesNotExist": ["verb=GetRecord&metadataPrefix=oai_dc&identifier=oai:x:y",
                       "verb=ListMetadataFormats&identifier=oai:srugate.localhost:local/none"],
    "noRecordsMatch": ["verb=ListRecords&metadataPrefix=oai_dc&until=1900-01-01",
                       "verb=ListIdentifiers&metadataPrefix=oai_dc&set=none"],
}


def reply(body, date="2026-03-10T12:00:00Z"):
    return f'<OAI-PMH xmlns="{OAI[1:-1]}"><responseDate>{date}</responseDate>{body}</OAI-PMH>'


def error(code):
    return reply(f'<error code="{code}">no</error>')


def entry(id, title, stamp="2026-01-01", sets=()):
    """A title of None stands for a deleted record."""
    header = (f"<identifier>{escape(id)}</identifier><datestamp>{stamp}</datestamp>"
              + "".join(f"<setSpec>{spec}</setSpec>" for spec in sets))
    if title is None:
        return f'<record><header status="deleted">{header}</header></record>'
    return (f'<record><header>{header}</header><metadata><dc xmlns="{OAI[1:-1]}oai_dc/">'
            f'<title xmlns="http://purl.org/dc/elements/1.1/">{title}</title></dc></metadata>'
            "</record>")


def page(entries, token="", size="", **options):
    return reply(f'<ListRecords>{"".join(entries)}<resumptionToken completeListSize="{size}">'
                 f"{token}</resumptionToken></ListRecords>", **options)


def repository(lists, deletions="persistent", granularity="YYYY-MM-DDThh:mm:ssZ"):
    """An answer for a scripted server, in which `lists` answers ListRecords."""
    def answer(asked):
        if asked.get("verb") == "Identify":
            return reply(f"<Identify><deletedRecord>{deletions}</deletedRecord>"
                         f"<granularity>{granularity}</granularity></Identify>")
        return lists(asked) if asked.get("verb") == "ListRecords" else error("badVerb")
    return answer


class Reply:
    def __init__(self, response):
        assert response.status_code == 200, response.text
        self.raw = response.content
        self.xml = etree.fromstring(self.raw)
        self.date = self.xml.findtext(OAI + "responseDate")
        self.errors = [each.get("code") for each in self.xml.iterfind(OAI + "error")]
        self.token = self.xml.findtext(f".//{OAI}resumptionToken")
        self.names = ["-" * (each.get("status") == "deleted")
                      + each.findtext(OAI + "identifier").split("/", 1)[1]
                      for each in self.xml.iter(OAI + "header")]


def ask(gateway, verb, store="s", **arguments):
    arguments = {key.rstrip("_"): value for key, value in arguments.items()}
    return Reply(gateway.request("GET", f"/oai/{store}", params={"verb": verb, **arguments}))


def names(gateway, store="s", **arguments):
    """Those of a whole list. A deleted item's has - before it."""
    found = ask(gateway, "ListIdentifiers", store, metadataPrefix="oai_dc", **arguments)
    every = found.names
    while found.token:
        found = ask(gateway, "ListIdentifiers", store, resumptionToken=found.token)
        every += found.names
    return every
