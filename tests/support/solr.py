"""A real SolrCloud on loopback, and collections that are laid out as the portals lay theirs out."""

import io
import json
import os
import shutil
import zipfile
from pathlib import Path

import requests

from . import PATIENCE, ROOT, wait_until
from .ports import Port
from .servers import Server

PROGRAM = shutil.which("solr", path=f"{ROOT}/build/solr/bin:{os.environ['PATH']}")
STOP_WORDS = ["a", "and", "it", "of", "the"]


def text_type(name, *filters, tokenizer='name="icu"', gap=100, indexing=()):
    def analyzer(use, chain):
        return (f'<analyzer type="{use}"><tokenizer {tokenizer}/>'
                + "".join(f"<filter {each}/>" for each in chain) + "</analyzer>")
    return (f'<fieldType name="{name}" class="solr.TextField" positionIncrementGap="{gap}">'
            + analyzer("index", indexing or filters) + analyzer("query", filters) + "</fieldType>")


def fields(kind, names, **properties):
    rest = "".join(f' {key}="{str(value).lower()}"' for key, value in properties.items())
    return "".join(f'<{"dynamicField" if "*" in name else "field"} name="{name}" type="{kind}"'
                   f"{rest}/>" for name in names.split())


def schema(*parts, key="id"):
    return (f'<schema name="test" version="1.6"><uniqueKey>{key}</uniqueKey>'
            '<fieldType name="string" class="solr.StrField" sortMissingLast="true"/>'
            '<fieldType name="long" class="solr.LongPointField" docValues="true"/>'
            '<fieldType name="date" class="solr.DatePointField" docValues="true"/>'
            + fields("string", key) + fields("long", "_version_") + "".join(parts) + "</schema>")


FOLD, STOP = 'name="icuFolding"', 'name="stop" ignoreCase="true" words="stopwords.txt"'
SPLIT, STEM = 'name="wordDelimiterGraph"', 'name="snowballPorter" language="English"'
JOIN = SPLIT + ' catenateWords="1" catenateNumbers="1"'

VUFIND = schema(
    text_type("stemmed", SPLIT, STOP, FOLD, STEM, indexing=[JOIN, STOP, FOLD, STEM]),
    text_type("proper", SPLIT, FOLD, STOP, indexing=[JOIN, FOLD, STOP]),
    text_type("heading", r'name="patternReplace" pattern="[. ]+$" replacement=""',
              tokenizer='name="keyword"'),
    text_type("number", 'name="lowercase"', 'name="patternReplace" pattern="[^0-9x]"',
              'name="length" min="4" max="100"',
              tokenizer=r'name="pattern" pattern="^\S+" group="0"'),
    fields("string", "fullrecord", indexed=False),
    fields("string", "title_sort author_sort publishDateSort lccn"),
    fields("string", "language format publishDate url physical *_str_mv", multiValued=True),
    fields("stemmed", "title title_short title_full container_title"),
    fields("proper", "title_full_unstemmed"),
    fields("stemmed", "title_alt topic geographic genre era series series2", multiValued=True),
    fields("proper", "author author2 author_corporate publisher", multiValued=True),
    fields("proper", "allfields_unstemmed topic_unstemmed", multiValued=True, stored=False),
    fields("heading", "author_facet topic_facet", multiValued=True),
    fields("number", "isbn issn", multiValued=True))

BLACKLIGHT = schema(
    text_type("text", FOLD, gap=0),
    fields("text", "*_tsim", multiValued=True),
    fields("text", "all_text_timv", multiValued=True, stored=False),
    fields("string", "format *_ssim", multiValued=True),
    fields("string", "*_si", stored=False),
    fields("string", "*_ss", indexed=False),
    fields("string", "*_ssm", indexed=False, multiValued=True))

# It has no MARC, and is no system that srugate knows.
PLAIN = schema(
    text_type("text", FOLD, tokenizer='name="standard"'),
    fields("text", "dc_title dc_creator dc_subject", multiValued=True),
    fields("string", "language isbn type dc_creator_facet dc_subject_facet", multiValued=True),
    fields("text", "_text_", multiValued=True, stored=False), fields("long", "year"), key="number")


# It has dates and languages as they were catalogued, and fields that are not stored.
LOOSE = schema(
    text_type("text", FOLD, STOP, tokenizer='name="standard"'),
    fields("text", "title *_txt", multiValued=True),
    fields("text", "subject title_t _text_", multiValued=True, stored=False),
    fields("string", "date language"), '<copyField source="title" dest="title_t"/>')


def solr_config(**defaults):
    given = "".join(f'<str name="{key}">{value}</str>' for key, value in defaults.items())
    return ('<config><luceneMatchVersion>9.0</luceneMatchVersion>'
            '<schemaFactory class="ClassicIndexSchemaFactory"/>'
            '<updateHandler class="solr.DirectUpdateHandler2"><updateLog/></updateHandler>'
            '<query><maxBooleanClauses>200</maxBooleanClauses></query>'
            '<requestHandler name="/select" class="solr.SearchHandler">'
            f'<lst name="defaults">{given}</lst></requestHandler></config>')


class Solr(Server):
    """One node, with ZooKeeper inside it."""

    MODE = ["-c"]

    def __init__(self, folder, **settings):
        super().__init__()
        self.keeper, self.stopper = Port(), Port()
        (folder / "zoo.cfg").write_text(
            f"clientPortAddress=127.0.0.1\nclientPort={self.keeper.number}\n"
            "admin.enableServer=false\nforceSync=no\n4lw.commands.whitelist=ruok\n")
        java = Path(PROGRAM).parents[1] / "lib/jvm"
        environment = {
            **os.environ, **({"SOLR_JAVA_HOME": str(java)} if java.is_dir() else {}),
            "SOLR_HOST": "127.0.0.1", "SOLR_JETTY_HOST": "127.0.0.1",
            "SOLR_ZK_EMBEDDED_HOST": "127.0.0.1", "STOP_PORT": str(self.stopper.number),
            "SOLR_LOGS_DIR": str(folder / "logs"), "SOLR_PID_DIR": str(folder),
            "SOLR_MODULES": "analysis-extras", "SOLR_SECURITY_MANAGER_ENABLED": "false",
            "SOLR_LOG_LEVEL": "WARN", "SOLR_REQUESTLOG_ENABLED": "false",
            "SOLR_ULIMIT_CHECKS": "false", "GC_TUNE": "-XX:+UseSerialGC",
            "SOLR_OPTS": "-XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true "
                         "-DmetricsEnabled=false", **settings}
        self.base = f"http://127.0.0.1:{self.port}/solr"
        self.session = requests.Session()
        self.session.trust_env = False
        with (folder / "output").open("w") as output:
            self.start([PROGRAM, "start", "-f", *self.MODE, "--force", "-p", str(self.port),
                        "--solr-home", folder], env=environment, stdout=output, stderr=output)

    def is_listening(self):
        return super().is_listening() and self.session.get(
            f"{self.base}/admin/info/health", timeout=PATIENCE).ok

    def call(self, path, data=None, kind="application/json", **parameters):
        reply = self.session.request("POST" if data else "GET", f"{self.base}/{path}", data=data,
                                     params=parameters, headers={"Content-Type": kind},
                                     timeout=PATIENCE)
        assert reply.ok, reply.text
        return reply.json()

    def create(self, name, layout, documents, shards=2, **defaults):
        """Gives the new collection's address. `defaults` are those of its search handler."""
        files = io.BytesIO()
        with zipfile.ZipFile(files, "w") as archive:
            archive.writestr("schema.xml", layout)
            archive.writestr("solrconfig.xml", solr_config(**defaults))
            archive.writestr("stopwords.txt", "\n".join(STOP_WORDS))
        self.call("admin/configs", files.getvalue(), "application/octet-stream", action="UPLOAD",
                  name=name)
        self.call("admin/collections", action="CREATE", name=name, numShards=shards,
                  **{"collection.configName": name})
        self.update(name, documents)
        return f"solr+{self.base}/{name}"

    def update(self, name, commands):
        self.call(f"{name}/update", json.dumps(commands), commit="true")

    def lose_shard(self, name):
        status = self.call("admin/collections", action="CLUSTERSTATUS", collection=name)
        replica, = status["cluster"]["collections"][name]["shards"]["shard2"]["replicas"].values()
        self.call("admin/cores", action="UNLOAD", core=replica["core"])
        wait_until(lambda: not self.session.get(
            f"{self.base}/{name}/select?q=*:*&shards.tolerant=false", timeout=PATIENCE).ok)

    def __exit__(self, *_):
        super().__exit__()
        self.session.close()
        self.keeper.release()
        self.stopper.release()


def forward(solr, collection, change=lambda asked, reply: reply):
    """An `answer` for support.sru.Scripted, which makes that a proxy in front of the collection.

    `change` gets the parameters and Solr's reply, and gives a reply, or a status and a body.
    """
    def answer(asked):
        sent = {key: value for key, value in asked.items() if key != "path"}
        with requests.Session() as session:
            session.trust_env = False
            reply = session.get(f"{solr.base}/{collection}/{asked['path'].split('/', 2)[2]}",
                                params=sent, timeout=PATIENCE)
        changed = change(asked, reply.json()) if reply.ok else (reply.status_code, reply.content)
        return json.dumps(changed) if isinstance(changed, dict) else changed
    return answer
