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


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    import transformers

    from tests.toy import TINY, save_encoder

    return save_encoder(tmp_path_factory.mktemp("encoder"), transformers.BertConfig(**TINY))


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keeps the tests out of the user's own cache."""
    os.environ["EVENTLENS_CACHE"] = str(folder := tmp_path_factory.mktemp("cache"))
    return folder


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
