"""One gateway, with its stores, for all the tests in this folder."""

import pytest

from support import z3950
from support.gateway import srugate
from support.marc import book, numbered, write_marc
from support.ports import Port
from support.users import users
from support.z3950_client import Z3950Gateway

BOOKS = [book("b1", "Válka s mloky", "100 1  $aČapek, Karel", year="1936"),
         book("b2", "Bílá nemoc", "100 1  $aČapek, Karel", year="1937"),
         book("b3", "Krakatit", "100 1  $aČapek, Karel", year="1924"),
         book("b4", "Die Müller"), book("b5", "图书馆学"), book("b6", "Une école"),
         book("b7", "Cole and sons"), book("b8", "Москва"),
         book("long", "Lengthy one", *["500    $a" + "x" * 1000] * 4), book("short", "Lengthy two")]


def twins(prefix):
    """Thirty books, of which two sources have each."""
    return [book(f"{prefix}{n}", f"Twin volume {n}", f"010    $a{20000000 + n}",
                 f"100 1  $aAuthor{n}, A.") for n in range(1, 31)]


@pytest.fixture(scope="package")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("z3950-stores")
    contents = {"books": BOOKS + twins("a"), "other": twins("o") + numbered("n", 5)}
    for name, records in contents.items():
        srugate("load", folder / f"{name}.db", write_marc(folder / f"{name}.mrc", records))
    return {name: f"sqlite:{folder / name}.db" for name in contents}


@pytest.fixture(scope="package")
def running(tmp_path_factory, stores, zebra):
    folder = tmp_path_factory.mktemp("z3950")
    with Port() as closed, z3950.Relay(zebra.port) as relay:
        down = f"z3950://127.0.0.1:{closed.number}/"
        sources = {**stores, "many": relay.url("many"), "down": down + "a",
                   "spare": {"url": down + "b", "optional": True},
                   "licensed": {"url": zebra.url("books"), "allow": ["staff"]}}
        databases = {"both": ["books", "other"], "broken": ["books", "down"],
                     "patchy": ["books", "spare"], "Knihovna-č": ["books"]}
        with Z3950Gateway(folder, sources, databases=databases, users=users(), log_queries=True,
                          access_log=folder / "access", limits={}) as server:
            server.relay, server.access_log = relay, folder / "access"
            yield server


@pytest.fixture
def server(running):
    """A test may reload it. The next gets it as it was."""
    before = dict(running.settings)
    yield running
    running.relay.gate.set()
    if running.settings != before:
        running.settings = before
        running.configure()
        assert "has reloaded" in running.reload()
