"""Runs each of the C unit tests as a test of its own."""

import subprocess

import pytest

from support import PROGRAM
from support.gateway import ENVIRONMENT

UNIT_TESTS = PROGRAM.with_name("unit-tests")
LISTED = subprocess.run([UNIT_TESTS, "-l"], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("path", [line for line in LISTED.split() if line.startswith("/")])
def test_unit(path):
    done = subprocess.run([UNIT_TESTS, "-p", path], capture_output=True, env=ENVIRONMENT,
                          timeout=120)
    assert done.returncode == 0 and b"ok 1 " in done.stdout, done.stdout + done.stderr
