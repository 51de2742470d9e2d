"""The format that a file's name stands for, and the files that a folder does."""

import logging
import os
from collections.abc import Container
from pathlib import Path

from eventlens.errors import InputError
from eventlens.formats.brat import reader as brat

ANY_JSON = "json"  # Each record's fields tell whose it is.
_TEXTS = dict.fromkeys((".txt", ".text", ".md"), "text")
_JSON = dict.fromkeys((".jsonl", ".ndjson", ".json"), ANY_JSON)
_CONLL = dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), "conll")
_TABLES = {f".{name}": name for name in ("csv", "tsv", "xlsx", "parquet")}
BY_SUFFIX = _TEXTS | _JSON | _CONLL | _TABLES | dict.fromkeys(brat.SUFFIXES, "brat")
RUN, RUN_FINISHED = "_run.json", "_finished"  # In the folder of a bulk run.
_log = logging.getLogger(__name__)


def is_brat_text(path: str) -> bool:
    return path.lower().endswith(".txt") and bool(brat.beside(path, brat.SUFFIXES))


def files_in(folder: str, format: str | None, labels: bool | None) -> list[str]:
    """Its texts and JSON; failing those, its CoNLL files or else its tables."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Check the folder's permissions.")

    found: list[str] = []
    skipped: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        skipped += filter(os.path.islink, (os.path.join(parent, name) for name in folders))
        if RUN in names:
            if RUN_FINISHED not in names:
                _log.warning("%s: its run has not finished. Repeat that command first.", parent)
            names = [name for name in names if name.startswith("part-")]
        found += [os.path.join(parent, name) for name in sorted(names) if name[0] != "."]
    kinds: list[Container[str]] = [_TEXTS | _JSON, _CONLL, _TABLES]
    if format == "brat" or (labels is not False and any(map(is_brat_text, found))):
        kinds = [{".txt", *brat.SUFFIXES}]
    elif format == "conll" or f".{format}" in _TABLES:
        kinds.insert(0, _CONLL if format == "conll" else {f".{format}"})
    wanted = next((kind for kind in kinds if any(suffix(file) in kind for file in found)), ())
    files = [file for file in found if suffix(file) in wanted]
    beside_texts = (*brat.SUFFIXES, ".conf") if any(map(is_brat_text, files)) else ()
    skipped += [f for f in found if suffix(f) not in wanted and suffix(f) not in beside_texts]
    if not files:
        raise InputError(f"{folder}: holds no {', '.join(BY_SUFFIX)} file. Name the files to read.")
    if skipped:
        _log.warning(
            "%s: skipped %d other files or linked folders, such as %s. Name them to read them.",
            folder,
            len(skipped),
            skipped[0],
        )
    return files


def suffix(path: str) -> str:
    """The extension in lower case, looking past `.gz`."""
    return Path(path.lower().removesuffix(".gz")).suffix
