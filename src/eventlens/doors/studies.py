"""Writes the results of studies. Their views are imported on demand, to keep the start quick."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from eventlens.analysis.findings import Diagnosis
from eventlens.analysis.results import Atlas, Comparison
from eventlens.doors.output import output_format, replacing
from eventlens.errors import UsageError
from eventlens.formats.folders import suffix
from eventlens.formats.jsonl import to_json
from eventlens.formats.sources import PathLike, find_sources

Study = Diagnosis | Comparison | Atlas


def write_study(study: Study, path: PathLike) -> None:
    """Write an HTML report, or JSON, by the extension."""
    html = check_report_path(path, ()) == "html"
    with replacing(Path(path), "utf-8") as stream:
        if html:
            write_view(study, stream, html=True)
        else:
            stream.write(to_json(study.to_dict()) + "\n")


def write_view(study: Study, stream: IO[str], *, html: bool) -> None:
    from eventlens.views import atlas, comparison, diagnosis

    view = {Diagnosis: diagnosis, Comparison: comparison, Atlas: atlas}[type(study)]
    (view.write_html if html else view.write_terminal)(study, stream)


def check_report_path(path: PathLike, inputs: Sequence[str]) -> str:
    """The format for a report. A study is long, so its path is checked before it starts."""
    name = os.fspath(path)
    if suffix(name) not in (".html", ".htm", ".json"):
        raise UsageError(f"{name}: not the name of a report. End it in .html or .json.")
    if os.path.isfile(name) and any(source.is_file(name) for source in find_sources(inputs)):
        raise UsageError(f"{name}: is also an input. Write to a file outside the input.")
    return output_format(name, None)
