"""One Solr, with its collections and a gateway, for all the tests in this folder."""

import pytest

from support import solr as layouts
from support.gateway import Gateway
from support.solr import forward

from .documents import BOOKS, DATES, MANY, RARE, TAGS, for_plain, for_vufind


@pytest.fixture(scope="package")
def solr(tmp_path_factory):
    if not layouts.PROGRAM:
        pytest.skip("there is no solr")
    with layouts.Solr(tmp_path_factory.mktemp("solr")) as server:
        yield server


@pytest.fixture(scope="package")
def books(solr):
    """Its handler has defaults that would each spoil a search."""
    return solr.create("books", layouts.VUFIND, [for_vufind(each) for each in BOOKS],
                       defType="edismax", qf="title", mm=1, rows=1, fl="id", wt="xml", group="true",
                       sort="id desc", omitHeader="true", facet="true",
                       **{"q.op": "AND", "group.field": "id", "facet.field": "absent"})


@pytest.fixture(scope="package")
def many(solr):
    return solr.create("many", layouts.PLAIN, [for_plain(each) for each in MANY])


@pytest.fixture(scope="package")
def loose(solr):
    """Each of the RARE fields is in one document, and few of those are among the first twenty."""
    documents = [{"id": f"d{n}", "title": "The art of salt", "subject": "English literature",
                  "date": date, "date_as_words_txt": date, "language": TAGS[n],
                  "language_as_words_txt": TAGS[n]} for n, date in enumerate(DATES)]
    documents += [{"id": f"f{n}", "title": "Filler"} for n in range(60)]
    documents += [{"id": f"r{n}", "title": "Rare", f"{name}_txt": "newts"}
                  for n, name in enumerate(RARE)]
    return solr.create("loose", layouts.LOOSE, documents)


@pytest.fixture(scope="package")
def portal(tmp_path_factory, books, many, loose):
    sources = {"books": books, "many": many, "loose": loose}
    with Gateway(tmp_path_factory.mktemp("gateway"), sources,
                 limits={"sort-records": 100}) as gateway:
        yield gateway


@pytest.fixture
def proxy(solr, scripted_sru):
    def start(collection, *change, **options):
        server = scripted_sru(answer=forward(solr, collection, *change), **options)
        server.address = "solr+" + server.url
        return server
    return start
