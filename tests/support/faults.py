"""Running srugate with a fault at one of the steps by which it changes a store. See faults.c."""

import itertools
import os
import random
import signal
import subprocess
from pathlib import Path

from . import PATIENCE, PROGRAM
from .gateway import ENVIRONMENT

SEED = int(os.environ.get("SEED", 1))


def build_library(folder, name="faults"):
    library = folder / f"{name}.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name(f"{name}.c"),
                    "-ldl"], check=True)
    return library


def preloading(library):
    """What the environment needs for it."""
    return {"LD_PRELOAD": library,
            "ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}


def sample(choices, count, topic):
    """A few of them that depend on SEED and the topic; or all, if ALL_STEPS is set."""
    choices = list(choices)
    if "ALL_STEPS" in os.environ or len(choices) <= count:
        return choices
    return sorted(random.Random(f"{SEED} {topic}").sample(choices, count))


class Faults:
    """`folder` holds the files whose changes are steps."""

    def __init__(self, library, folder):
        self.library, self.folder = library, folder
        self.log = folder.with_name(folder.name + "-steps")

    def start(self, fault, step, *arguments):
        self.log.write_text("")
        return subprocess.Popen(
            [PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            env={**ENVIRONMENT, **preloading(self.library), "FAULT": fault, "FAULT_STEP": str(step),
                 "FAULT_FOLDER": self.folder.resolve(), "FAULT_LOG": self.log})

    def run(self, fault, step, *arguments):
        return self.finish(self.start(fault, step, *arguments))

    def run_with(self, step, action, *arguments):
        """Calls `action` while the command stands before that step."""
        process = self.start("stop", step, *arguments)
        try:
            state = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            assert state.si_code == os.CLD_STOPPED
            action()
        finally:
            process.send_signal(signal.SIGCONT)
        return self.finish(process)

    @staticmethod
    def finish(process):
        process.out, process.err = process.communicate(timeout=PATIENCE)
        assert process.returncode in (0, 1, -signal.SIGKILL), process.err
        return process

    def steps(self, *arguments):
        """Runs the command to its end, and lists its steps, such as "sync store.db-wal"."""
        done = self.run("none", 0, *arguments)
        assert done.returncode == 0, done.err
        return self.log.read_text().splitlines()


def step_after(steps, *names):
    """The number of the step that follows these, which come in this order."""
    numbered = zip(steps, itertools.count(2))
    return [next(number for step, number in numbered if step == name) for name in names][-1]
