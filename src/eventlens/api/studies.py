"""Writes the results of studies. Their views are imported on demand, to keep the start quick."""

import os
from pathlib import Path
from typing import IO

from eventlens.analysis.diagnosis.findings import Diagnosis
from eventlens.analysis.results import Atlas, Comparison
from eventlens.api.files import writing_text
from eventlens.api.output import output_format
from eventlens.errors import UsageError
from eventlens.io.jsonl import to_json
from eventlens.io.registry import suffix
from eventlens.io.sources import PathLike

StudyResult = Diagnosis | Comparison | Atlas


def write_study(study: StudyResult, path: PathLike) -> None:
    """Write an HTML report, or JSON, by the extension."""
    html = report_format(path) == "html"
    with writing_text(Path(path), "utf-8") as stream:
        if html:
            write_view(study, stream, html=True)
        else:
            stream.write(to_json(study.to_dict()) + "\n")


def write_view(study: StudyResult, stream: IO[str], *, html: bool) -> None:
    from eventlens.views.studies import atlas, comparison, diagnosis

    view = {Diagnosis: diagnosis, Comparison: comparison, Atlas: atlas}[type(study)]
    (view.write_html if html else view.write_terminal)(study, stream)


def report_format(path: PathLike) -> str:
    """The format for a report, having checked that the path can be one."""
    if suffix(name := os.fspath(path)) not in (".html", ".htm", ".json"):
        raise UsageError(f"{name}: not the name of a report. End it in .html or .json.")
    return output_format(name, None)
