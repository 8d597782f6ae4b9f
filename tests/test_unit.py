"""Runs each of the C unit tests as a test of its own."""

import subprocess

import pytest

import layers
from support import PROGRAM
from support.gateway import ENVIRONMENT

UNIT_TESTS = PROGRAM.with_name("unit-tests")
LISTED = subprocess.run([UNIT_TESTS, "-l"], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("path", [line for line in LISTED.split() if line.startswith("/")])
def test_unit(path):
    done = subprocess.run([UNIT_TESTS, "-p", path], capture_output=True, env=ENVIRONMENT)
    assert done.returncode == 0 and b"ok 1 " in done.stdout, done.stdout + done.stderr


def test_an_include_from_a_later_folder_is_caught(tmp_path):
    (tmp_path / "cql").mkdir()
    (tmp_path / "cql/a.c").write_text('#include "base/a.h"\n#include "records/a.h"\n')
    assert list(layers.faults(tmp_path)) == ["cql/a.c:2: it may not include records/a.h"]
