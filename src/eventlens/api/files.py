"""What all output files share."""

import gzip
import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from eventlens.atomic import replacing
from eventlens.errors import UsageError
from eventlens.io.sources import PathLike


def names_a_folder(path: PathLike) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)


def check_is_a_file(name: str, remedy: str) -> None:
    """Raise unless a file of that name can be made. `remedy` is for a folder's name."""
    if names_a_folder(name):
        raise UsageError(f"{name}: is a folder. {remedy}")
    check_its_folder(name)


def check_its_folder(name: str) -> None:
    if not Path(name).parent.is_dir():
        raise UsageError(f"{name}: its folder does not exist. Create the folder first.")


@contextmanager
def writing_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """A file that appears when it is complete. A `.zip` holds it as MAVEN's `results.jsonl`."""
    with ExitStack() as layers:
        binary: IO[bytes] | gzip.GzipFile = layers.enter_context(replacing(path))
        if path.suffix.lower() == ".gz":
            binary = layers.enter_context(gzip.GzipFile("", "wb", fileobj=binary))
        elif path.suffix.lower() == ".zip":
            archive = layers.enter_context(zipfile.ZipFile(binary, "w", zipfile.ZIP_DEFLATED))
            binary = archive.open("results.jsonl", "w")
        yield layers.enter_context(io.TextIOWrapper(binary, encoding, "backslashreplace", ""))
