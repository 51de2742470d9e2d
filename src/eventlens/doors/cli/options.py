"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from eventlens.doors import output
from eventlens.formats import sources
from eventlens.learning.settings import Settings

_Command = Callable[..., None]

model = click.option(
    "--model", "-m", metavar="M", help="A model folder or hub name. Default: the built-in model."
)
threads = click.option("--threads", type=int, metavar="N", help="Cores to use. Default: all.")
device = click.option("--device", default="cpu", metavar="D", help="cpu, or cuda for large models.")
min_score = click.option(
    "--min-score",
    type=float,
    metavar="P",
    help="Report events from this score, not the model's threshold.",
)
unit = click.option("--unit", metavar="U", help="What to rank: word or neuron.")
type_map = click.option(
    "--type-map",
    metavar="MAP",
    help="Rename types: maven-ace, or a JSON file. Others are left out.",
)
json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


target = click.option("--to", "target", metavar="F", help=f"One of: {', '.join(output.FORMATS)}.")


def reading(command: _Command) -> _Command:
    """How input is read. The command gets these as `reading`, to pass to `read`."""

    @click.option("--from", "source", metavar="F", help=f"One of: {', '.join(sources.FORMATS)}.")
    @click.option("--text-column", default="text", metavar="NAME", help="Of a table or a record.")
    @click.option("--trigger-labels", default="", metavar="A,B", help="Only these are triggers.")
    @wraps(command)
    def with_reading(
        source: str | None, text_column: str, trigger_labels: str, **rest: Any
    ) -> None:
        chosen = {"format": source, "text_column": text_column}
        command(reading=chosen | {"trigger_labels": names(trigger_labels)}, **rest)

    return with_reading


def names(listed: str | None) -> list[str]:
    return [name.strip() for name in (listed or "").split(",") if name.strip()]


def setting(flag: str, kind: type, help: str) -> Callable[[_Command], _Command]:
    """The option for a field of `Settings`, with that field's default."""
    default = getattr(Settings(), flag.split("/")[0].removeprefix("--").replace("-", "_"))
    return click.option(
        flag, type=kind, is_flag=kind is bool, default=default, show_default=True, help=help
    )


def attribution(command: _Command) -> _Command:
    """How trigger saliency is computed, and where it is kept."""
    for option in (
        click.option("--cache", metavar="DIR", help="For saliency. Default: ~/.cache/eventlens."),
        setting("--baseline", str, "Where saliency's path starts: zero or mask."),
        setting("--word-score", str, "A word's saliency: share, or paper for Eq. 4 as printed."),
        setting("--saliency-target", str, "What is attributed: type, or paper for Eq. 3's loss."),
        setting("--pooling", str, "The sentence classifier's: max over words, or the first piece."),
    ):
        command = option(command)
    return command
