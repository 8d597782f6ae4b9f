"""Fixtures for every test. SRUGATE names the program under test."""

import contextlib
import itertools
import socket
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import DATA, DEMO, PATIENCE, PROGRAM  # noqa: E402
from support import databases, faults, servers, sru, z3950  # noqa: E402
from support.browser import Browser  # noqa: E402
from support.gateway import Gateway, srugate  # noqa: E402
from support.harvester import Harvester  # noqa: E402
from support.marc import numbered, write_marc  # noqa: E402
from support.ports import Port  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--counts", help="a file for the numbers of tests that passed and failed")


def sharing_group(item):
    """The folder or file with whose other tests this one shares a fixture, or None."""
    scopes = {each[-1].scope for each in item._fixtureinfo.name2fixturedefs.values()}
    if "package" in scopes:
        return item.path.parent.name
    return item.path.stem if "module" in scopes else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a fixture go to one worker, so that it is set up only once."""
    for item in items:
        if group := sharing_group(item):
            item.add_marker(pytest.mark.xdist_group(group))
    if b"__tsan_init" not in PROGRAM.read_bytes():
        items[:] = [each for each in items if not each.get_closest_marker("tsan_only")]


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("--counts"):
        passed, failed, errors = (
            len(terminalreporter.stats.get(kind, [])) for kind in ("passed", "failed", "error"))
        Path(config.getoption("--counts")).write_text(f"{passed} {failed + errors}\n")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("../shared/data, with other people's real files, is absent")
    return DATA


@pytest.fixture
def stack():
    with contextlib.ExitStack() as exits:
        yield exits


@pytest.fixture
def closed_port(stack):
    """A port at which nothing listens, nor will while the test lasts."""
    return stack.enter_context(Port()).number


@pytest.fixture
def serve(tmp_path, stack):
    """Starts a gateway: serve({"name": url or settings}, other_key=value)."""
    folders = (tmp_path / f"gateway-{n}" for n in itertools.count())
    return lambda sources, **rest: stack.enter_context(Gateway(next(folders), sources, **rest))


@pytest.fixture
def store(tmp_path):
    """Loads records or files into a new store, and gives its address."""
    numbers = itertools.count()

    def load(*items):
        path = tmp_path / f"store-{next(numbers)}"
        files = [item for item in items if isinstance(item, Path)]
        records = [item for item in items if not isinstance(item, Path)]
        files += [write_marc(path.with_suffix(".mrc"), records)] if records else []
        srugate("load", f"sqlite:{path}.db", *files)
        return f"sqlite:{path}.db"
    return load


@pytest.fixture
def db(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def load(tmp_path, db):
    """Loads bytes or a text into the store `db`."""
    def run(content, *options, status=0):
        file = tmp_path / "input"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return srugate("load", *options, f"sqlite:{db}", file, status=status)
    return run


@pytest.fixture
def load_records(store_url, tmp_path):
    """Loads MARC records into the store `store_url`."""
    return lambda *records: srugate("load", store_url, write_marc(tmp_path / "in.mrc", records))


@pytest.fixture
def harvest(tmp_path):
    return Harvester(tmp_path, f"sqlite:{tmp_path}/harvested.db")


@pytest.fixture(scope="session")
def fault_library(tmp_path_factory):
    return faults.build_library(tmp_path_factory.mktemp("faults"))


@pytest.fixture
def connect(stack):
    """Opens a connection that reads little unless it is asked to."""
    def open_one(gateway, sent=b"", source="127.0.0.1"):
        client = stack.enter_context(socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(PATIENCE)
        client.bind((source, 0))
        client.connect(("127.0.0.1", int(gateway.base.split(":")[2])))
        client.sendall(sent)
        return client
    return open_one


@pytest.fixture
def redis(tmp_path, stack):
    return stack.enter_context(servers.Redis(tmp_path))


@pytest.fixture
def relay(stack):
    return lambda port: stack.enter_context(z3950.Relay(port))


@pytest.fixture
def scripted(stack):
    return lambda *args, **options: stack.enter_context(z3950.Scripted(*args, **options))


@pytest.fixture(scope="session")
def zebra(tmp_path_factory):
    """Zebra with the demo's catalogue as "books", and 700 numbered records as "many"."""
    folder = tmp_path_factory.mktemp("zebra")
    srugate("load", folder / "books.db", DEMO / "national.xml")
    (folder / "books.mrc").write_bytes(srugate("export", "-f", "marc", folder / "books.db").raw)
    many = write_marc(folder / "many.mrc", numbered("z", 700))
    with servers.Zebra(folder / "index", books=folder / "books.mrc", many=many) as server:
        yield server


@pytest.fixture(scope="session")
def xml_zebra(zebra, tmp_path_factory):
    with servers.ZebraWithXml(zebra, tmp_path_factory.mktemp("xml") / "index") as server:
        yield server


@pytest.fixture
def scripted_sru(stack):
    return lambda *args, **options: stack.enter_context(sru.Scripted(*args, **options))


@pytest.fixture(scope="session")
def gateway(tmp_path_factory, zebra):
    """The demo: its catalogue in Zebra, and its other records in a store."""
    folder = tmp_path_factory.mktemp("demo")
    srugate("load", folder / "local.db", DEMO / "local.xml", DEMO / "repository.xml")
    sources = {"national": zebra.url("books"), "local": "sqlite:local.db"}
    databases = {"copy": {"sources": ["local"], "link-in-record": False, "title": "For <copying>"}}
    with Gateway(folder, sources, databases=databases) as server:
        yield server


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture(scope="session")
def sqlite():
    with databases.SQLite() as engine:
        yield engine


@pytest.fixture(scope="session")
def postgresql():
    with databases.PostgreSQL() as engine:
        yield engine


@pytest.fixture(scope="session")
def mariadb():
    with databases.MariaDB() as engine:
        yield engine


@pytest.fixture(params=["sqlite", "postgresql", "mariadb", "odbc"])
def database(request):
    """An empty database of each kind."""
    if request.param == "odbc":
        return request.getfixturevalue("postgresql").new_through_odbc()
    return request.getfixturevalue(request.param).new()


@pytest.fixture(params=["sqlite", "postgresql"])
def store_url(request):
    """The address of a store of each kind, in which there is nothing yet."""
    return request.getfixturevalue(request.param).new().url
