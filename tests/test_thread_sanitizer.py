"""The run under ThreadSanitizer can fail."""

import subprocess

import pytest

from support import PROGRAM
from support.gateway import ENVIRONMENT

pytestmark = [pytest.mark.threads, pytest.mark.tsan_only]


@pytest.mark.parametrize("what", ["number", "table", "string"])
def test_a_planted_race_is_reported_and_the_same_work_in_order_is_not(what):
    def run(when):
        return subprocess.run([PROGRAM.with_name("planted-race"), what, when], env=ENVIRONMENT,
                              capture_output=True, text=True)
    race, ordered = run("early"), run("late")
    assert race.returncode == 99 and "data race" in race.stderr
    assert (ordered.returncode, ordered.stderr) == (0, "")
