"""Running srugate, and reading its replies."""

import copy
import json
import os
import re
import signal
import string
import subprocess
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import parse_qs, quote, urlsplit

import requests
from lxml import etree, html

from . import PATIENCE, PROGRAM, marc, wait_until
from .ports import Port

STATE = tempfile.TemporaryDirectory(prefix="srugate-state-")
# A sanitizer's finding must not pass for an ordinary failure, which exits with 1.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99",
               "TSAN_OPTIONS": "exitcode=99 halt_on_error=1 atexit_sleep_ms=0",
               "G_SLICE": "always-malloc", "G_DEBUG": "fatal-criticals",
               "XDG_STATE_HOME": STATE.name}
MONITOR = "192.0.2.9"
OWN = "{urn:srugate:1}"
SOAP = {"1.1": ("http://schemas.xmlsoap.org/soap/envelope/", "text/xml"),
        "1.2": ("http://www.w3.org/2003/05/soap-envelope", "application/soap+xml")}


def srugate(*arguments, status=0, **options):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, env=ENVIRONMENT,
                          timeout=4 * PATIENCE, **options)
    done.raw = done.stdout
    done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode()
    assert done.returncode in (status if isinstance(status, tuple) else [status]), done.err
    return done


class Hit:
    def __init__(self, element):
        self.element = element
        self.position = int(element.findtext("{*}recordPosition"))
        self.data = element.find("{*}recordData")
        self.holders = [(each.get("name"), each.get("id"))
                        for each in element.iterfind(f".//{OWN}provenance/{OWN}source")]
        self.link = element.findtext(f".//{OWN}openurl")

    marc = property(lambda self: marc.lines(self.data[0]))
    dc = property(lambda self: marc.dc_values(self.data[0]))
    openurl = property(lambda self: {key: "|".join(values) for key, values
                                     in parse_qs(urlsplit(self.link).query).items()})


class Reply:
    def __init__(self, response, status=200):
        assert response.status_code == status, response.text
        self.http = response
        self.document = etree.fromstring(response.content)
        body = self.document.find("{*}Body")
        self.xml = self.document if body is None else body[0]
        self.total = self.number("numberOfRecords")
        self.next = self.number("nextRecordPosition")
        self.set_id = self.xml.findtext("{*}resultSetId")
        self.token = self.xml.findtext(".//{info:srw/extension/2/auth-1.0}authenticationToken")
        self.terms = [(each.findtext("{*}value"), int(each.findtext("{*}numberOfRecords")))
                      for each in self.xml.iterfind("{*}terms/{*}term")]
        self.hits = [Hit(each) for each in self.xml.iterfind("{*}records/{*}record")]
        self.ids = [hit.holders[0][1] if hit.holders else None for hit in self.hits]
        found = self.xml.findall("{*}diagnostics/{*}diagnostic")
        self.diagnostics = [int(each.findtext("{*}uri").split("/")[-1]) for each in found]
        self.details = [each.findtext("{*}details") for each in found]
        self.message = " ".join(each.findtext("{*}message") for each in found)
        self.summary = self.xml.find(f"{{*}}extraResponseData/{OWN}sources")
        self.sources = {each.get("name"): each
                        for each in self.xml.iterfind(f".//{OWN}sources/{OWN}source")}
        self.states = {name: each.get("state") for name, each in self.sources.items()}

    def number(self, name):
        text = self.xml.findtext("{*}" + name)
        return text and int(text)


def envelope(body, version="1.1", header=""):
    return f'<s:Envelope xmlns:s="{SOAP[version][0]}">{header}<s:Body>{body}</s:Body></s:Envelope>'


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode()


def with_dashes(settings):
    return {key.replace("_", "-"): value for key, value in settings.items()}


class FromAddress(requests.adapters.HTTPAdapter):
    def __init__(self, address):
        self.address = address
        super().__init__()

    def init_poolmanager(self, *args, **options):
        super().init_poolmanager(*args, **options, source_address=(self.address, 0))


class Gateway:
    """A server on a port that stays its own if it is killed.

    It must end cleanly, which is when LeakSanitizer speaks.
    """

    client_address = None

    def __init__(self, folder, sources, **settings):
        folder.mkdir(exist_ok=True)
        self.config = folder / "srugate.yaml"
        self.held = Port()
        self.settings = {"listen": f"127.0.0.1:{self.held.number}", "timeout": PATIENCE}
        self.configure(sources=sources, **settings)
        self.log = folder / "log"
        self.start()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen([PROGRAM, "serve", "-c", self.config], stderr=log,
                                            env=ENVIRONMENT)
        self.base = wait_until(self.find_address)
        self.url, self.port = self.base + "/sru", urlsplit(self.base).port

    def restart(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        self.start()

    def configure(self, **changes):
        self.settings.update(with_dashes(changes))
        self.config.write_text(json.dumps(self.settings, default=str, ensure_ascii=False))

    def reload(self, **changes):
        """Returns what the server says of it."""
        def verdicts():
            return re.findall(r"srugate has (?:not )?reloaded.*", self.log.read_text())
        if changes:
            self.configure(**changes)
        before = len(verdicts())
        self.process.send_signal(signal.SIGHUP)
        return wait_until(lambda: verdicts()[before:])[0]

    def kill(self):
        self.process.kill()
        assert self.process.wait() == -signal.SIGKILL, self.log.read_text()
        self.process.returncode = 0

    def metrics(self):
        """A gateway that has monitors is asked as if by a proxy, on behalf of MONITOR."""
        headers = {"X-Forwarded-For": MONITOR} if "monitors" in self.settings else {}
        lines = self.request("GET", "/metrics", headers=headers).text.splitlines()
        return {name[len("srugate_"):]: float(value) for name, value in (
            line.rsplit(" ", 1) for line in lines if line[0] != "#")}

    def find_address(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"listening on (\S+)/sru\n", self.log.read_text())
        return found and found[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGTERM)
        with self.held:
            assert self.process.wait(PATIENCE) == 0, self.log.read_text()

    def seen_from(self, address):
        """The same gateway, for a client at another address on loopback."""
        view = copy.copy(self)
        view.client_address = address
        return view

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            if self.client_address:
                session.mount("http://", FromAddress(self.client_address))
            return session.request(method, self.base + path, timeout=2 * PATIENCE, **options)

    def page(self, path="/", **parameters):
        return html.fromstring(self.request("GET", path, params=parameters).text)

    def get(self, database="", auth=None, **parameters):
        return Reply(self.request("GET", f"/sru/{database}".rstrip("/"), auth=auth,
                                  params=with_dashes(parameters)))

    def search(self, query, database="", start=None, count=None, **parameters):
        parameters = {"version": "1.2", "operation": "searchRetrieve", **parameters}
        return self.get(database, query=query, startRecord=start, maximumRecords=count,
                        **parameters)

    def scan(self, clause, database="", **parameters):
        return self.get(database, version="1.2", operation="scan", scanClause=clause, **parameters)

    def found(self, query, database=""):
        reply = self.search(query, database, count=1000)
        assert reply.diagnostics == [], reply.message
        return sorted(reply.ids)

    def pages(self, query, size, database=""):
        start = 1
        while start:
            reply = self.search(query, database, start, size)
            assert reply.diagnostics == [], reply.message
            yield reply
            start = reply.next

    def soap(self, body, version="1.1", header="", path="/sru"):
        return self.request("POST", path, data=envelope(body, version, header).encode(),
                            headers={"Content-Type": SOAP[version][1]})

    def resolve(self, query):
        """The query goes as it is, even with signs that a careful client would escape."""
        with closing(HTTPConnection(urlsplit(self.base).netloc, timeout=PATIENCE)) as connection:
            connection.request("GET", "/openurl?" + quote(query, string.punctuation),
                               headers={"Accept": "application/json"})
            return json.load(connection.getresponse())["citations"]
