"""The check of includes finds each kind of fault."""

import pytest

import layers


def faults_in(folder, files):
    for name, headers in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f'#include "{each}"\n' for each in headers))
    return list(layers.faults(folder))


@pytest.mark.parametrize("name, header, reason", [
    ("cql/a.c", "records/a.h", "its folder comes later"),
    ("records/marc/a.c", "records/match/a.h", "its folder comes later"),
    ("backends/sru/a.c", "backends/registry.h", "its folder comes later"),
    ("cli/a.c", "store/writer.h", "it is private to its folder"),
    ("cli/a.c", "gateway/search/list/hit_list.h", "it is private to its folder"),
    ("gateway/search/list/a.c", "gateway/search/sets/a.h", "its folder comes later"),
    ("cql/a.c", "../records/a.h", "write the path from the top"),
])
def test_an_include_that_breaks_a_rule_is_named(tmp_path, name, header, reason):
    assert faults_in(tmp_path, {name: ["base/a.h", header]}) == [
        f"{name}:2: it may not include {header}: {reason}"]


def test_a_folder_may_include_its_own_private_headers_and_earlier_public_ones(tmp_path):
    assert faults_in(tmp_path, {"store/a.c": ["store/a.h", "store/writer.h"],
                                "cli/a.c": ["store/store.h", "base/text/a.h"]}) == []


def test_a_private_header_is_shown_to_the_later_subfolders_of_its_folder(tmp_path):
    assert faults_in(tmp_path, {"gateway/search/sets/a.c": ["gateway/search/search_plan.h",
                                                            "gateway/search/list/a.h"]}) == []


def test_files_that_include_each_other_are_named(tmp_path):
    found, = faults_in(tmp_path, {"cql/a.c": ["cql/b.h"], "cql/b.c": ["cql/a.h"]})
    assert found.startswith("these include each other") and "cql/a -> cql/b" in found


def test_a_new_folder_needs_a_place(tmp_path):
    assert faults_in(tmp_path, {"cql/new/a.c": []}) == [
        "cql/new/a.c: its folder has no place in tests/layers.py"]
