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

# For each format, its first release; for format 1 its last too, which has explainers.
RELEASES = [
    ("13b56b3", 1, ["detect"]),
    ("cb661a2", 1, ["explain", "--method", "linear"]),
    ("5acfe3a", 2, ["explain", "--method", "occlusion", "--no-flip"]),
    ("9d9d4fb", 3, ["explain", "--method", "occlusion"]),
]


def assert_holds(now, then):
    """Results may have gained fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


@pytest.mark.parametrize(("commit", "version", "command"), RELEASES)
def test_an_old_model_gives_what_its_own_release_gave(cli, tmp_path, commit, version, command):
    archive = subprocess.run(
        ["git", "archive", commit, "src"], cwd=Path(__file__).parents[2], capture_output=True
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
    assert json.loads((model / "model.json").read_bytes())["format_version"] == version
    now = cli(*arguments, "--model", model).records
    assert_holds(now, [json.loads(line) for line in then.splitlines()])
    assert b'"Attack"' in then
