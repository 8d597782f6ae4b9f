"""Documents to describe."""

import json

from . import ROOT
from .gateway import srugate

OFFICE = ROOT / "tests/documents"


def web_page(*tags, head="", body="", **named):
    """A tag is a name and its content, and then any more attributes as they are written."""
    metas = "".join(f'<meta name="{name}" content="{content}" {" ".join(more)}>'
                    for name, content, *more in [*tags, *named.items()])
    return f"<!doctype html><html><head>{head}{metas}</head><body>{body}</body></html>"


def pdf(text="", xmp="", **properties):
    """The text may be a list of pages, and each may have several lines."""
    def stream(content):
        return f"<</Length {len(content.encode())}>>\nstream\n{content}\nendstream"
    pages = [text] if isinstance(text, str) else text
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{'/Metadata 4 0 R' if xmp else ''}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<<%s>>" % "".join(f"/{name}<feff{value.encode('utf-16-be').hex()}>"
                           for name, value in properties.items()),
        stream(xmp).replace("<<", "<</Type/Metadata/Subtype/XML", 1)]
    for page in pages:
        lines = " T* ".join(f"({line}) Tj" for line in page.split("\n"))
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 99]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
            stream(f"BT /F 9 Tf 11 TL 9 80 Td {lines} ET")]
    out, places, size = b"%PDF-1.4\n", "", len(objects) + 1
    for number, each in enumerate(objects, 1):
        places += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj\n{each}\nendobj\n".encode()
    end = f"trailer<</Size {size}/Root 1 0 R/Info 3 0 R>>\nstartxref\n{len(out)}\n%%EOF\n"
    return out + f"xref\n0 {size}\n0000000000 65535 f \n{places}{end}".encode()


def rdf(*descriptions):
    return ('<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
            ' xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:t="http://purl.org/dc/terms/"'
            ' xmlns:skos="http://www.w3.org/2004/02/skos/core#"'
            f' xmlns:foaf="http://xmlns.com/foaf/0.1/">{"".join(descriptions)}</rdf:RDF>')


def saved(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


class Description(dict):
    """The texts under each term. Those that are only suggested are under "term?"."""

    def __init__(self, *arguments):
        done = srugate("describe", "-f", "json", *arguments)
        self.whole, self.notes = json.loads(done.out), done.err
        for element, values in self.whole.items():
            for each in values:
                term = each.get("qualifier", element) + "?" * (each.get("scheme") == "suggested")
                self.setdefault(term, []).append(each["value"])

    def identifiers(self, start):
        return [each for each in self["identifier"] if each.startswith(start)]
