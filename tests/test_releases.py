"""Model folders of earlier releases, taken from the repository's history with their own code."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.samples import NEWS

# The first model folder, of format 1; and the last release with it, which has explainers.
RELEASES = {"13b56b3": ["detect"], "cb661a2": ["explain", "--method", "tae"]}


@pytest.mark.parametrize(("commit", "command"), RELEASES.items())
def test_an_old_model_gives_what_its_own_release_gave(cli, tmp_path, commit, command):
    archive = subprocess.run(
        ["git", "archive", commit, "src"], cwd=Path(__file__).parent.parent, capture_output=True
    )
    if archive.returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    model = tmp_path / "src/eventlens/builtin"
    arguments = [*command, *(f"--text={text}" for text in NEWS)]
    then = subprocess.check_output(
        [sys.executable, "-m", "eventlens", *arguments],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "src")},
    )
    assert json.loads((model / "model.json").read_bytes())["format_version"] == 1
    assert cli(*arguments, "--model", model).out == then.decode()
    assert b'"Attack"' in then
