"""A user's own XSLT as a record schema."""

import pytest
from lxml import etree

from support.gateway import Reply, srugate
from support.marc import book, numbered

TITLE = '<xsl:value-of select="*/m:datafield[@tag=245]"/>'


@pytest.fixture
def sheet(tmp_path):
    folder = tmp_path / "style sheets"
    folder.mkdir()

    def write(body, top="", name="own.xsl"):
        (folder / name).write_text(
            '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
            ' xmlns:m="http://www.loc.gov/MARC21/slim" xmlns:x="http://exslt.org/common"'
            f' extension-element-prefixes="x">{top}<xsl:template match="/">{body}</xsl:template>'
            '</xsl:stylesheet>')
        return folder / name
    return write


@pytest.mark.threads
def test_records_come_in_the_schema_by_every_binding(serve, store, sheet):
    file = sheet(f"<brief>{TITLE}</brief>", '<xsl:output encoding="iso-8859-2"/>')
    gateway = serve({"s": store(book("b", "Bílá & 图书"), *numbered("n", 30))},
                    schemas={"brief": {"stylesheet": file, "identifier": "urn:brief"}})
    file.unlink()
    hit = gateway.search("bila", recordSchema="brief").hits[0]
    assert (hit.data[0].tag, hit.data[0].text) == ("brief", "Bílá & 图书")
    assert hit.element.findtext("{*}recordSchema") == "urn:brief" and hit.holders == [("s", "b")]
    packed = gateway.search("bila", recordSchema="urn:brief", recordPacking="string").hits[0]
    assert etree.fromstring(packed.data.text).text == "Bílá & 图书"
    reply = Reply(gateway.soap(
        '<searchRetrieveRequest xmlns="http://www.loc.gov/zing/srw/"><version>1.2</version><query>'
        'common</query><recordSchema>brief</recordSchema></searchRetrieveRequest>'))
    assert [hit.data[0].text for hit in reply.hits] == [f"Common nword{id[1:]}" for id in reply.ids]
    assert len(reply.hits) == 10
    assert gateway.get().xml.find(".//{*}schema[@name='brief']").get("identifier") == "urn:brief"


def test_it_may_start_from_dc_include_a_neighbour_and_read_itself(serve, store, sheet):
    sheet("", '<xsl:variable name="v" select="7"/>', name="parts.xsl")
    file = sheet('<a n="{$v}" own="{document(\'\')/*/m:note}"><xsl:value-of select="*/*[1]"/></a>',
                 '<xsl:import href="parts.xsl"/><m:note>here</m:note>')
    gateway = serve({"s": store(book("b", "One"))},
                    schemas={"a": {"stylesheet": file, "from": "dc"}})
    made = gateway.search("one", recordSchema="a").hits[0].data[0]
    assert (made.text, dict(made.attrib)) == ("One", {"n": "7", "own": "here"})


def test_an_imported_template_gets_its_parameters_and_entities_work(serve, store, sheet):
    sheet("", '<xsl:template name="t"><xsl:param name="p"/><xsl:value-of select="$p"/>'
          '</xsl:template>', name="parts.xsl")
    file = sheet('<a><xsl:call-template name="t"><xsl:with-param name="p">x&gap;y</xsl:with-param>'
                 '</xsl:call-template></a>', '<xsl:import href="parts.xsl"/>')
    file.write_text('<!DOCTYPE x [<!ENTITY gap "&#160;">]>' + file.read_text())
    gateway = serve({"s": store(book("b", "One"))}, schemas={"a": file})
    assert gateway.search("one", recordSchema="a").hits[0].data[0].text == "x\u00a0y"


@pytest.mark.threads
def test_it_can_reach_no_file_or_server_and_a_failure_costs_one_record(
        serve, store, sheet, tmp_path, scripted_sru):
    (tmp_path / "secret.xml").write_text("<a>secret</a>")
    server = scripted_sru()
    bodies = [f'<xsl:copy-of select="document(\'{tmp_path}/secret.xml\')"/>',
              f'<xsl:copy-of select="document(\'{server.url}\')"/>',
              f'<x:document href="{tmp_path}/written"><a/></x:document>',
              '<xsl:text disable-output-escaping="yes">&lt;open></xsl:text>',
              '<xsl:apply-templates select="/"/>',
              '<xsl:for-each select="//node()">' * 12 + "<xsl:if test='0'/>"
              + "</xsl:for-each>" * 12]
    schemas = {f"s{n}": sheet(f'<a><xsl:if test="//m:controlfield = \'n1\'">{body}</xsl:if></a>',
                              name=f"{n}.xsl") for n, body in enumerate(bodies)}
    gateway = serve({"s": store(*numbered("n", 2))}, schemas=schemas)
    for name in schemas:
        reply = gateway.search("common", recordSchema=name)
        assert reply.hits[0].data.findtext(".//{*}uri") == "info:srw/diagnostic/1/67", name
        assert reply.hits[1].data[0].tag == "a" and "secret" not in reply.http.text
    assert server.requests == [] and not (tmp_path / "written").exists()


@pytest.mark.parametrize("name, body, top, cause", [
    ("dc", "", "", "already"), ("a", "<open>", "", "line 1"),
    ("a", '<xsl:value-of select="a["/>', "", "a["),
    ("a", "", '<xsl:include href="../outside.xsl"/>', "own folder"),
    ("a", "&secret;", "", "secret")])
def test_a_wrong_stylesheet_is_reported_with_its_line(tmp_path, sheet, name, body, top, cause):
    sheet("", name="../outside.xsl")
    file = sheet(body, top)
    file.write_text('<!DOCTYPE x [<!ENTITY secret SYSTEM "../outside.xsl">]>' + file.read_text())
    (tmp_path / "c.yaml").write_text(f"sources: {{z: 127.0.0.1:1/x}}\nschemas:\n  {name}: {file}\n")
    message = srugate("check", "-c", "c.yaml", cwd=tmp_path, status=1).err
    assert message.startswith("c.yaml:3: ") and cause in message
