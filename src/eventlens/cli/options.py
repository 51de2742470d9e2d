"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from eventlens.api import output
from eventlens.io import registry
from eventlens.saliency_ed.settings import Settings
from eventlens.schemas.schema import ready_names

_Command = Callable[..., None]
INPUT_HELP = (
    "INPUT is a text, PDF, Word, HTML or mail file, JSON Lines, a table, a folder, or - (a pipe)."
)

model = click.option(
    "--model", "-m", metavar="M", help="A model folder or hub name. Default: the built-in model."
)
schema = click.option(
    "--schema",
    "-s",
    metavar="S",
    help=f"The types to find: a TOML file, or one of {', '.join(ready_names())}.",
)
threads = click.option("--threads", type=int, metavar="N", help="Cores to use. Default: all.")
device = click.option("--device", default="cpu", metavar="D", help="cpu, cuda or cuda-half.")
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
overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace a file that is not our own output."
)
types = click.option("--type", multiple=True, metavar="T", help="Keep this type. May be repeated.")
json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


target = click.option("--to", "target", metavar="F", help=f"One of: {', '.join(output.FORMATS)}.")


def inputs(command: _Command) -> _Command:
    """The command gets `inputs` and `text`."""
    text = click.option("--text", "-t", multiple=True, metavar="T", help="A text. May be repeated.")
    return click.argument("inputs", nargs=-1, metavar="[INPUT]...")(text(command))


def dating(command: _Command) -> _Command:
    """The command gets `date_column` and `date_order`."""
    column = click.option("--date-column", metavar="C", help="A document's date. Default: date.")
    order = click.option(
        "--date-order", metavar="O", help="For 03/04/2020: day-first or month-first."
    )
    return column(order(command))


def reading(command: _Command) -> _Command:
    """How input is read. The command gets these as `reading`, to pass to `read`."""

    @click.option("--from", "source", metavar="F", help=f"One of: {', '.join(registry.READ)}.")
    @click.option("--text-column", default="text", metavar="NAME", help="Of a table or a record.")
    @click.option(
        "--encoding", metavar="E", help="Of text files. Default: UTF-8, UTF-16 or cp1252."
    )
    @click.option("--trigger-labels", multiple=True, metavar="A,B", help="Only these are triggers.")
    @click.option("--empty-is-negative", is_flag=True, help="Doccano: no span means no event.")
    @wraps(command)
    def with_reading(source: str | None, trigger_labels: tuple[str, ...], **rest: Any) -> None:
        chosen = {name: rest.pop(name) for name in ("text_column", "encoding", "empty_is_negative")}
        command(
            reading=chosen | {"format": source, "trigger_labels": names(trigger_labels)}, **rest
        )

    return with_reading


def names(lists: Sequence[str]) -> list[str]:
    """The items of an option that takes A,B and may be repeated."""
    return [name.strip() for name in ",".join(lists).split(",") if name.strip()]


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
        setting("--word-score", str, "A word's saliency: share, pieces, or paper for Eq. 4."),
        setting("--saliency-target", str, "What is attributed: type, or paper for Eq. 3's loss."),
        setting("--pooling", str, "The sentence classifier's: max over words, or the first piece."),
    ):
        command = option(command)
    return command
