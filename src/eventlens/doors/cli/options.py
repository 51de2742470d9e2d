"""Options that several commands share."""

import re
from typing import Annotated

import typer

from eventlens.errors import UsageError

Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="M",
        help="A model folder or hub name. Default: the built-in model.",
    ),
]
Threads = Annotated[int | None, typer.Option(metavar="N", help="Cores to use. Default: all.")]
MinScore = Annotated[
    float | None,
    typer.Option(
        metavar="P", help="Report events from this score. Default: the model's own threshold."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def parse_span(option: str, value: str) -> tuple[int, int]:
    """START:END as two offsets."""
    if match := re.fullmatch(r"(\d{1,12}):(\d{1,12})", value):
        return int(match[1]), int(match[2])
    raise UsageError(f"{option} {value}: not two offsets. Write START:END, such as 15:21.")
