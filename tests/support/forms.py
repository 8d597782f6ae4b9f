"""Writes records of ISO 2709 in UTF-8 again in other forms, without the code under test."""

import io
import json
import tarfile
import zipfile
from xml.sax.saxutils import escape, quoteattr


def parse(content):
    """Gives each record as its leader and its fields. A field is a tag with a text, or with
    indicators and subfields."""
    for raw in content.split(b"\x1d")[:-1]:
        base, fields = int(raw[12:17]), []
        for at in range(24, base - 1, 12):
            start = base + int(raw[at + 7:at + 12])
            text = raw[start:start + int(raw[at + 3:at + 7]) - 1].decode()
            indicators, *parts = text.split("\x1f")
            fields.append((raw[at:at + 3].decode(), indicators,
                           [(part[0], part[1:]) for part in parts]))
        yield raw[:24].decode(), fields


def mrk(content):
    names = str.maketrans({"$": "{dollar}", "\\": "{bsol}", "{": "{lcub}", "}": "{rcub}"})

    def line(tag, start, parts):
        return (f"={tag}  " + start.translate(names).replace(" ", "\\")
                + "".join(f"${code}{text.translate(names)}" for code, text in parts) + "\r\n")
    return "".join(f"=LDR  {leader}\r\n" + "".join(line(*field) for field in fields) + "\r\n"
                   for leader, fields in parse(content)).encode()


def aleph(content):
    def line(tag, start, parts):
        if not parts:
            return f"{tag}   L {start.replace(' ', '^')}"
        return f"{tag}{start} L " + "".join(f"$${code}{text}" for code, text in parts)
    return "".join(f"{number:09} {line(*field)}\n"
                   for number, (leader, fields) in enumerate(parse(content), 1)
                   for field in [("FMT", "BK", []), ("LDR", leader, []), *fields]).encode()


def json_objects(content):
    def value(start, parts):
        return {"ind1": start[0], "ind2": start[1],
                "subfields": [{code: text} for code, text in parts]} if parts else start
    return [{"leader": leader, "fields": [{tag: value(*rest)} for tag, *rest in fields]}
            for leader, fields in parse(content)]


def json_array(content):
    return json.dumps(json_objects(content), indent=1, ensure_ascii=False).encode()


def json_lines(content):
    return "".join(json.dumps(each) + "\n" for each in json_objects(content)).encode()


def marcxml(content):
    def element(tag, start, parts):
        if not parts:
            return f'<controlfield tag="{tag}">{escape(start)}</controlfield>'
        return (f'<datafield tag="{tag}" ind1="{start[0]}" ind2="{start[1]}">'
                + "".join(f"<subfield code={quoteattr(code)}>{escape(text)}</subfield>"
                          for code, text in parts) + "</datafield>")
    records = "".join(f"<record><leader>{leader}</leader>"
                      + "".join(element(*field) for field in fields) + "</record>\n"
                      for leader, fields in parse(content))
    return f'<collection xmlns="http://www.loc.gov/MARC21/slim">\n{records}</collection>'.encode()


def isis(content, line_end=b"\r\n"):
    """The records may be in any charset."""
    signs = bytes.maketrans(b"\x1d\x1e\x1f", b"##^")
    records = [raw.translate(signs) + b"#" for raw in content.split(b"\x1d")[:-1]]
    return b"".join(raw[at:at + 80] + line_end for raw in records for at in range(0, len(raw), 80))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()
