import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

import eventlens
from eventlens.doors.cli import run

os.environ["HF_HUB_OFFLINE"] = "1"  # The tests need no network, and must not come to.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=80)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def detector():
    return eventlens.load()


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def assert_error(self, status, *words):
        """One line on standard error that holds all the words."""
        assert self.status == status
        [line] = self.err.splitlines()
        assert line.startswith("error: ")
        for word in words:
            assert word in line


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return call
