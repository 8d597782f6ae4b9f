"""Real clients."""

import json
import os
import re
import subprocess

import pytest
import requests
import zeep

from support import PATIENCE

QUERY = "dc.subject=library"
TITLES = ["The five laws of library science", "Tu shu guan xue yao zhi",
          "Rules for a printed dictionary catalogue", "As we may think"]
NO_PROXY = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}


def run(*command, script=None):
    return subprocess.run(command, input=script, capture_output=True, text=True, check=True,
                          timeout=PATIENCE, env=NO_PROXY).stdout


def assert_has_titles(text):
    assert [title for title in TITLES if title not in text] == [], text


def soap_client(wsdl):
    session = requests.Session()
    session.trust_env = False
    return zeep.Client(wsdl, transport=zeep.Transport(session=session))


def titles_from(answer):
    return sorted(each.recordData._value_1[0][0].text for each in answer.records.record)


def test_curl(gateway):
    assert_has_titles(run("curl", "-sfG", "--data-urlencode", f"query={QUERY}", gateway.url))


@pytest.mark.parametrize("version", ["1.1", "1.2", "2.0"])
@pytest.mark.parametrize("binding", ["get", "post", "soap"])
class TestYaz:
    def test_yaz_client(self, gateway, binding, version):
        out = run("yaz-client", script=f"sru {binding} {version}\nopen {gateway.url}\n"
                  f"querytype cql\nfind {QUERY}\nshow 1+4\nexplain\nscan title=mloky\nquit\n")
        assert "mloky" in out.split("Received SRW Scan Response")[1]
        assert "Number of hits: 4" in out and "<indexInfo>" in out
        assert_has_titles(out)

    def test_zoomsh(self, gateway, binding, version):
        out = run("zoomsh", "-e", f"set sru {binding}", f"set sru_version {version}",
                  f"connect {gateway.url}", f"search cql:{QUERY}", "show 0 4",
                  "search @attr 1=4 babicka", "quit")
        assert re.findall(r": (\d+) hits", out) == ["4", "1"]
        assert_has_titles(out)


def test_catmandu_pages_through_the_list(gateway):
    out = run("catmandu", "convert", "SRU", "--base", gateway.url, "--query", QUERY, "--limit", "3",
              "--parser", "simple", "to", "JSON")
    assert len(json.loads(out)) == 4
    assert_has_titles(out)


@pytest.mark.parametrize("port", ["Soap11", "Soap12"])
def test_zeep_from_our_wsdl(gateway, port):
    service = soap_client(gateway.url + "?wsdl").bind("SRW", port)
    answer = service.SearchRetrieveOperation(version="1.1", query=QUERY, recordSchema="dc")
    assert answer.numberOfRecords == 4 and titles_from(answer) == sorted(TITLES)
    refusal = service.SearchRetrieveOperation(version="1.2", query="(")
    assert refusal.diagnostics.diagnostic[0].uri.startswith("info:srw/diagnostic/1/")
    terms = service.ScanOperation(version="1.1", scanClause="title=mloky").terms.term
    assert (terms[0].value, terms[0].numberOfRecords) == ("mloky", 2)
    assert "explain" in service.ExplainOperation(version="1.1").record.recordSchema


@pytest.mark.parametrize("version", ["1.1", "1.2"])
def test_zeep_from_the_official_wsdl(gateway, data, version):
    client = soap_client(str(data / f"schemas/srw-{version}/srw-bindings.wsdl"))
    names = "{http://www.loc.gov/zing/srw/srw-bindings/}"
    answer = client.create_service(names + "SRW-SoapBinding", gateway.url).SearchRetrieveOperation(
        version=version, query=QUERY + " not date<1000", recordSchema="dc")
    assert titles_from(answer) == sorted(TITLES)
    explain = client.create_service(names + "Explain-SoapBinding", gateway.url).ExplainOperation
    assert "explain" in explain(version=version).record.recordSchema
