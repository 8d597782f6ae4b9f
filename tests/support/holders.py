"""Three libraries that hold the same few books, for tests of OPAC records and identifiers."""

import ctypes

from lxml import etree

from .marc import book, lines

ISBN = "020    $a9780306406157"


def salt(id, *fields):
    return book(id, "Sůl nad zlato", ISBN, "100 1  $aNěmcová, Božena", *fields)


CITY = [salt("c1", "650  0 $aSalt", "952    $aMain$bMain$cDětské$oN 12$p391$yBK",
             "952    $aMain$bBranch$oN 13$p392$yBK$q2027-02-01")]
COLLEGE = [salt("k1", "852    $aÚstav$bStacks$hPG5038$p77")]
NATIONAL = [salt("n1")]

# Each is (nucCode, localLocation, shelvingLocation, callNumber, publicNote, availableNow,
# availabilityDate, itemId).
SALT_HOLDINGS = [("city", "Branch", None, "N 13", None, "0", "2027-02-01", "392"),
                 ("city", "Main", "Dětské", "N 12", None, "1", None, "391"),
                 ("college", "Ústav", "Stacks", "PG5038", "Barcode 77", None, None, None),
                 ("national", "Národní knihovna", None, None, None, None, None, None)]


def holdings(opac):
    def read(each):
        now = each.find(".//availableNow")
        return (*map(each.findtext, ["nucCode", "localLocation", "shelvingLocation", "callNumber",
                                     "publicNote"]),
                None if now is None else now.get("value"),
                each.findtext(".//availabilityDate"), each.findtext(".//itemId"))
    return sorted(map(read, opac.iterfind("holdings/holding")), key=lambda each: each[:2])


def doubts(opac):
    return [line for line in lines(opac.find("bibliographicRecord")[0]) if line.startswith("599")]


def through_yaz(opac):
    """Has YAZ read OPAC XML into the Z39.50 structure, and write it again."""
    yaz, pointer = ctypes.CDLL("libyaz.so.5"), ctypes.c_void_p
    yaz.yaz_marc_create.restype = yaz.wrbuf_alloc.restype = pointer
    yaz.wrbuf_cstr.restype = ctypes.c_char_p
    marc, out, read = pointer(yaz.yaz_marc_create()), pointer(yaz.wrbuf_alloc()), pointer()
    text = etree.tostring(opac)
    assert yaz.yaz_xml_to_opac(marc, text, ctypes.c_size_t(len(text)), ctypes.byref(read), None,
                               None, None)
    yaz.yaz_marc_xml(marc, 3)  # MARCXML
    yaz.yaz_opac_decode_wrbuf(marc, read, out)
    return etree.fromstring(yaz.wrbuf_cstr(out))
