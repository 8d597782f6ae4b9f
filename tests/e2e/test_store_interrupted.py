"""Each command that writes a store, with a kill or a failed write at one step after another.

Each test tries a few steps, which SEED chooses. ALL_STEPS=1 tries every one.
"""

import json
import re
import shutil

import pytest
from lxml import etree

from support import oai
from support.documents import saved, web_page
from support.faults import Faults, sample
from support.first_release import OldStore, exported
from support.gateway import srugate
from support.marc import book, numbered, write_marc


class Setting:
    """A store and a register, which `reset` takes back to how `keep` found them."""

    def __init__(self, folder, library, server):
        self.folder, self.server = folder, server
        self.files, self.kept = folder / "files", folder / "kept"
        self.files.mkdir()
        self.faults = Faults(library, self.files)
        self.database = server and server.new()
        self.url = self.database.url if server else f"sqlite:{self.files}/store.db"
        self.register = self.url if server else f"sqlite:{self.files}/urns.db"
        self.config = self.configure("config.yaml", self.url)

    def configure(self, name, url, **source):
        urn = {"country": "CZ", "prefix": "nk", "register": self.register}
        return saved(self.folder / name,
                     json.dumps({"sources": {"s": {"url": url, **source}}, "urn": urn}))

    def keep(self):
        shutil.copytree(self.files, self.kept)
        if self.server:
            self.template = self.server.create(f"TEMPLATE {self.database.name}")

    def reset(self):
        shutil.rmtree(self.files)
        shutil.copytree(self.kept, self.files)
        if self.server:
            self.server.run(f"DROP DATABASE {self.database.name} WITH (FORCE);"
                            f"CREATE DATABASE {self.database.name} TEMPLATE {self.template};")

    def records(self, url=None):
        """Their titles and identifiers. A store that is not there yet has none."""
        done = srugate("export", "-f", "dc", url or self.url, status=(0, 1))
        if done.returncode:
            assert re.search("no such store|store is empty", done.err), done.err
            return {}
        return {each.findtext("{*}title"): [one.text for one in each.iter("{*}identifier")]
                for each in etree.fromstring(done.raw)}

    def records_in_the_one_file(self):
        if self.server:
            return self.records()
        return self.records(shutil.copy(self.files / "store.db", self.folder / "copy.db"))

    def interrupted(self, fault, *command):
        """For each step, gives the command's outcome and what the store then holds. Afterwards the
        command must succeed, and leave a sound store with all that an undisturbed run does."""
        self.keep()
        steps = self.faults.steps(*command)
        complete = self.records()
        assert len(steps) > 10
        for step in sample(range(1, len(steps) + 1), 1 if self.server else 2, (command[0], fault)):
            print(f"{fault} at step {step}: {steps[step - 1]}")
            self.reset()
            done = self.faults.run(fault, step, *command)
            if done.returncode == 0:
                assert self.records_in_the_one_file() == complete
            else:
                assert done.returncode < 0 or done.err
            yield done, self.records(), complete
            self.faults.steps(*command)
            assert self.records_in_the_one_file() == complete
            srugate("check", "-c", self.config)


@pytest.fixture(params=["sqlite-kill", "sqlite-fail", "sqlite-full", "postgresql-kill"])
def fault(request):
    return request.param.split("-")


@pytest.fixture
def setting(request, fault, tmp_path, fault_library):
    server = request.getfixturevalue("postgresql") if fault[0] == "postgresql" else None
    return Setting(tmp_path, fault_library, server)


@pytest.mark.parametrize("earlier", [0, 3], ids=["new", "existing"])
def test_a_load_is_all_there_or_not_at_all(setting, fault, tmp_path, earlier):
    if earlier:
        srugate("load", setting.url, write_marc(tmp_path / "old.mrc", numbered("old", earlier)))
    before = setting.records()
    records = [book(f"n{n}", f"New {n}", "500    $a" + "note " * 1500) for n in range(5)]
    file = write_marc(tmp_path / "new.mrc", records + [book("old1", "Common oldword1 :$brevised")])
    for done, held, complete in setting.interrupted(fault[1], "load", setting.url, file):
        assert len(complete) == max(earlier, 1) + 5
        assert held in (before, complete)
        if "loaded" in done.out or "saved in" in done.err:
            assert held == complete
        if "nothing was loaded" in done.err:
            assert held == before


def test_a_harvest_keeps_whole_pages_and_goes_on(setting, fault, scripted_sru):
    def lists(asked):
        number = int(asked.get("resumptionToken", 0))
        return oai.page([oai.entry(f"{number}-{n}", f"Page {number}, {n}") for n in range(2)],
                        token=number + 1 if number < 2 else "")
    repository = scripted_sru(answer=oai.repository(lists))
    config = setting.configure("harvest.yaml", setting.url, harvest=repository.url)
    for done, held, complete in setting.interrupted(fault[1], "harvest", "-c", config):
        assert len(complete) == 6
        assert list(held) in [list(complete)[:count] for count in (0, 2, 4, 6)]
        if "new" in done.out:
            assert held == complete


def test_describe_keeps_each_description_and_urn_that_it_gave(setting, fault, tmp_path):
    def describe(*names):
        return ["describe", "-c", setting.config, "--urn", "serial", "--into", "s",
                *(saved(tmp_path / f"{name}.html", web_page(("DC.title", name), body=name))
                  for name in names)]
    srugate(*describe("First"))
    before = setting.records()
    for done, held, complete in setting.interrupted(fault[1], *describe("Second")):
        urns = [each for values in complete.values() for each in values if each.startswith("URN")]
        assert [each[-4:] for each in urns] == ["1000", "1001"]
        assert held in (before, complete)
        if "URN" in done.out:
            assert held == complete and urns[1] in done.out


def test_an_upgrade_leaves_the_old_format_whole_or_the_new(setting, fault):
    old = OldStore(setting.database or setting.files / "store.db")
    before = old.content()
    for done, held, complete in setting.interrupted(fault[1], "reindex", setting.url):
        assert held == complete and exported(setting.url) == old.answers["export"]
        if old.format() == 1:
            assert done.returncode != 0 and old.content() == before


@pytest.mark.parametrize("fault, state", [
    ("sqlite-kill", "outdated"), ("sqlite-full", "outdated"), ("sqlite-fail", "lost"),
    ("postgresql-kill", "outdated")], indirect=["fault"])
def test_a_restore_is_all_there_or_not_at_all(setting, fault, tmp_path, state):
    source = setting.url if state == "outdated" else tmp_path / "lost.db"
    srugate("load", source, write_marc(tmp_path / "old.mrc", numbered("old", 3)))
    srugate("backup", source, tmp_path / "backup.db")
    srugate("load", source, write_marc(tmp_path / "new.mrc", numbered("new", 2)))
    before = setting.records()
    for done, held, complete in setting.interrupted(fault[1], "restore", tmp_path / "backup.db",
                                                    setting.url):
        assert len(complete) == 3 and held in (before, complete)
        if "nothing was restored" in done.err:
            assert held == before


@pytest.mark.parametrize("fault", ["sqlite-kill", "sqlite-full"], indirect=True)
def test_a_backup_leaves_the_former_one_or_the_new(setting, fault, tmp_path):
    backup = setting.files / "backup.db"
    srugate("load", setting.url, write_marc(tmp_path / "old.mrc", numbered("old", 3)))
    srugate("backup", setting.url, backup)
    srugate("load", setting.url, write_marc(tmp_path / "new.mrc", numbered("new", 2)))
    former, names = backup.read_bytes(), sorted(setting.files.glob("[!.]*"))
    for done, _, complete in setting.interrupted(fault[1], "backup", setting.url, backup):
        assert sorted(setting.files.glob("[!.]*")) == names
        if done.returncode == 0 or backup.read_bytes() != former:
            assert done.returncode != 1 and setting.records(backup) == complete
    assert sorted(setting.files.iterdir()) == names
