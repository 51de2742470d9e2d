"""The files that a folder stands for."""

import logging
import os
from collections.abc import Sequence

from eventlens.errors import InputError
from eventlens.io.earlier_output import holds_results
from eventlens.io.registry import BY_SUFFIX, FORMATS, kind_of, suffix

RUN, RUN_FINISHED = "_run.json", "_finished"  # In the folder of a bulk run.
_STANDOFF = FORMATS["brat"].suffixes
_log = logging.getLogger(__name__)


def beside(path: str, suffixes: Sequence[str]) -> list[str]:
    """The files with this one's name and one of these extensions, in either case."""
    stem = os.path.splitext(path)[0]
    cases = ((stem + suffix, stem + suffix.upper()) for suffix in suffixes)
    return [name for pair in cases if (name := next(filter(os.path.isfile, pair), None))]


def is_brat_text(path: str) -> bool:
    return path.lower().endswith(".txt") and bool(beside(path, _STANDOFF))


def is_stored_result(path: str) -> bool:
    """Whether it holds whole documents with the events that `detect` found."""
    is_part = os.path.isfile(os.path.join(os.path.dirname(path), RUN))
    return (kind_of(path) == "json" or suffix(path) == ".parquet") and (
        is_part or holds_results(path)
    )


def files_in(folder: str, format: str | None, labels: bool | None) -> list[str]:
    """Its documents, texts and JSON; failing the last two, its CoNLL files or else its tables."""
    found, skipped, parts = _walk(folder)
    # Results that lie among their own input would give each event twice.
    results = {
        file
        for file in found
        if (labels is False or kind_of(file) == "document")
        and (file in parts or holds_results(file))
    }
    files = _wanted([file for file in found if file not in results], format, labels)
    if not files:
        files, results = _wanted(found, format, labels), set()
    if not files:
        raise InputError(f"{folder}: holds no {', '.join(BY_SUFFIX)} file. Name the files to read.")
    silent = (*_STANDOFF, ".conf") if any(map(is_brat_text, files)) else ()
    known = results.union(files)
    skipped += [file for file in found if file not in known and suffix(file) not in silent]
    for what, passed_over in (
        ("other files or linked folders", skipped),
        ("files of results", results),
    ):
        if passed_over:
            message = "%s: skipped %d %s, such as %s. Name them to read them."
            _log.warning(message, folder, len(passed_over), what, min(passed_over))
    return files


def _walk(folder: str) -> tuple[list[str], list[str], set[str]]:
    """Its files, its linked folders, and those of the files that are parts of a bulk run."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Check the folder's permissions.")

    found, links, parts = list[str](), list[str](), set[str]()
    for parent, folders, names in os.walk(folder, onerror=refuse):
        # A browser saves a page's pictures, scripts and frames in a folder of this name.
        assets = {
            f"{os.path.splitext(n)[0]}_files" for n in names if suffix(n) in (".html", ".htm")
        }
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in assets)
        links += filter(os.path.islink, (os.path.join(parent, name) for name in folders))
        if is_run := RUN in names:
            if RUN_FINISHED not in names:
                _log.warning("%s: its run has not finished. Repeat that command first.", parent)
            names = [name for name in names if name.startswith("part-")]
        # Office keeps a lock file, "~$name", beside a document that is open.
        paths = [os.path.join(parent, n) for n in sorted(names) if not n.startswith((".", "~$"))]
        found += paths
        parts.update(paths if is_run else ())
    return found, links, parts


def _wanted(files: list[str], format: str | None, labels: bool | None) -> list[str]:
    if format == "brat" or (labels is not False and any(map(is_brat_text, files))):
        return [file for file in files if suffix(file) in (".txt", *_STANDOFF)]
    if format and FORMATS[format].kind in ("tags", "table", "document"):
        suffixes = FORMATS[format].suffixes or (".tsv",)
        if named := [file for file in files if suffix(file) in suffixes]:
            return named
    present = set(map(kind_of, files))
    groups = ({"text", "json"}, {"tags"}, {"table"})
    kinds = next((group for group in groups if group & present), set())
    kinds |= set() if labels or format else {"document"}
    return [file for file in files if kind_of(file) in kinds]
