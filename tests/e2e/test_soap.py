"""SRW over SOAP."""

import pytest
from lxml import etree

from support.gateway import SOAP, Reply, envelope

SRW = "http://www.loc.gov/zing/srw/"


def search(inside="<version>1.1</version><query>babička</query>", namespace=SRW):
    return f'<searchRetrieveRequest xmlns="{namespace}">{inside}</searchRetrieveRequest>'


@pytest.mark.parametrize("version", SOAP)
def test_the_reply_is_in_the_requests_soap_version(gateway, version):
    reply = Reply(gateway.soap(search(), version))
    assert reply.ids == ["n3"] and len(reply.document.find("{*}Body")) == 1
    assert etree.QName(reply.document).namespace == SOAP[version][0]
    assert reply.http.headers["Content-Type"].startswith(SOAP[version][1])


def test_sru_2_has_its_own_namespace(gateway):
    namespace = "http://docs.oasis-open.org/ns/search-ws/sru"
    reply = Reply(gateway.soap(search("<query>babicka</query>", namespace + "Request"), "1.2"))
    assert reply.ids == ["n3"] and etree.QName(reply.xml).namespace == namespace + "Response"


@pytest.mark.parametrize("encoding, content_type", [
    ("utf-16", "text/xml"), ("utf-8-sig", "application/x-www-form-urlencoded"),
    ("cp1250", "text/xml; charset=windows-1250")])
def test_bodies_as_clients_encode_them(gateway, encoding, content_type):
    response = gateway.request("POST", "/sru", data=envelope(search()).encode(encoding),
                               headers={"Content-Type": content_type})
    assert Reply(response).ids == ["n3"]


def test_text_in_a_query_is_read_as_xml_means_it(gateway):
    body = search('<query><![CDATA[date<]]>1856 not "&amp;&#x4E2D;"</query>')
    reply = Reply(gateway.soap(body))
    assert reply.xml.findtext(".//{*}query") == 'date<1856 not "&中"' and reply.ids == ["n3"]


@pytest.mark.parametrize("inside, number", [
    ("<version>1.1</version>", 7), ("<query>a</query><startRecord>x</startRecord>", 6),
    ("<query>a</query><colour/>", 8), ("<query>a</query><query>b</query>", 8),
    ("<query>(a</query>", 13)])
def test_a_bad_parameter_gets_a_diagnostic_and_not_a_fault(gateway, inside, number):
    assert Reply(gateway.soap(search(inside))).diagnostics == [number]


@pytest.mark.parametrize("body, code", [
    ("", "Client"), ("<a><b></a>", "Client"), (search(), "Client"), (envelope(""), "Client"),
    (envelope(search(namespace="urn:other")), "Client"),
    (envelope(search("<query>\udcff</query>")), "Client"),
    ('<!DOCTYPE a [<!ENTITY e "x">]>' + envelope(search()), "Client"),
    (envelope(search("<a>" * 5000 + "</a>" * 5000)), "Client"),
    (envelope(search()).replace(SOAP["1.1"][0], "urn:soap:9"), "VersionMismatch"),
    (envelope(search(), header='<s:Header><h s:mustUnderstand="1"/></s:Header>'), "MustUnderstand"),
], ids=range(10))
def test_a_bad_body_gets_a_fault(gateway, body, code):
    response = gateway.request("POST", "/sru", data=body.encode(errors="surrogateescape"),
                               headers={"Content-Type": "text/xml"})
    assert response.status_code == 500
    assert etree.fromstring(response.content).findtext(".//faultcode") == f"SOAP-ENV:{code}"
    assert Reply(gateway.soap(search())).ids == ["n3"]


def test_a_soap_1_2_fault(gateway):
    response = gateway.soap("<a/>", "1.2")
    assert response.status_code == 400
    assert etree.fromstring(response.content).findtext(".//{*}Value") == "SOAP-ENV:Sender"


def test_a_header_that_need_not_be_understood_is_passed_over(gateway):
    header = '<s:Header><h xmlns="urn:x"><query>x</query></h></s:Header>'
    assert Reply(gateway.soap(search(), header=header)).ids == ["n3"]


def test_the_wsdl_needs_no_other_address(gateway):
    wsdl = etree.fromstring(gateway.request("GET", "/sru/local?WSDL").content)
    assert set(wsdl.xpath("//@location | //@schemaLocation")) == {gateway.url + "/local"}
