"""Options that several commands share."""

import re

import click

from eventlens.errors import UsageError

model = click.option(
    "--model", "-m", metavar="M", help="A model folder or hub name. Default: the built-in model."
)
threads = click.option("--threads", type=int, metavar="N", help="Cores to use. Default: all.")
min_score = click.option(
    "--min-score",
    type=float,
    metavar="P",
    help="Report events from this score, not the model's threshold.",
)
json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def parse_span(option: str, value: str) -> tuple[int, int]:
    """START:END as two offsets."""
    if match := re.fullmatch(r"(\d{1,12}):(\d{1,12})", value):
        return int(match[1]), int(match[2])
    raise UsageError(f"{option} {value}: not two offsets. Write START:END, such as 15:21.")
