"""Scores and model descriptions for a terminal."""

from collections.abc import Sequence
from typing import IO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from eventlens.model.card import model_card
from eventlens.model.config import EventType, ModelConfig
from eventlens.scoring.evaluation import Evaluation
from eventlens.scoring.metrics import CountedScore, Score
from eventlens.text.excerpts import printable


def write_evaluation(evaluation: Evaluation, stream: IO[str]) -> None:
    """Each type, commonest first, then the totals, which so stay on the screen."""
    numbers = ("Precision", "Recall", "F1", "Gold", "Predicted")
    table = Table(
        Column("Exact spans", overflow="fold"),
        *(Column(name, justify="right") for name in numbers),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for name, score in sorted(evaluation.types.items(), key=lambda item: -item[1].gold):
        table.add_row(*_cells(name, score))
    table.add_row()
    totals: dict[str, Score | None] = {
        "Triggers, micro": evaluation.micro,
        "Triggers, macro": evaluation.macro,
        "Triggers by overlap, micro": evaluation.overlap,
        "MAVEN's candidates, micro": evaluation.candidates,
        "Arguments": evaluation.arguments,
        "Arguments, gold triggers": evaluation.arguments_given_triggers,
    }
    for name, total in totals.items():
        if total is not None:
            table.add_row(*_cells(name, total), style="bold")
    console = Console(file=stream)
    console.print(table)
    if happened := evaluation.happened:
        pearson = "undefined" if happened.pearson is None else f"{happened.pearson:.3f}"
        console.print(
            Text(
                f"happened: Pearson {pearson}, {happened.accuracy:.1f}% right "
                f"on {happened.events} events"
            )
        )


def write_info(config: ModelConfig, stream: IO[str]) -> None:
    """The types, then the model card."""
    write_types(config.types, stream)
    console = Console(file=stream)
    for line in model_card(config).splitlines():
        console.print(Text(printable(line.lstrip("# ")), "bold" if line.startswith("#") else ""))


def write_types(types: Sequence[EventType], stream: IO[str]) -> None:
    """Each type's definition and roles."""
    console = Console(file=stream)
    for event_type in types:
        console.print(
            Text.assemble(
                (printable(event_type.name), "bold cyan"), "  ", printable(event_type.definition)
            )
        )
        roles = [
            f"{role} ({slot})" if slot and slot != role.lower() else role
            for role in event_type.roles
            for slot in [event_type.slot_of(role)]
        ]
        if roles:
            console.print(Text.assemble(("Roles: ", "magenta"), printable(", ".join(roles))))
        console.print()


def _cells(name: str, score: Score) -> list[Text | str]:
    counts = [str(score.gold), str(score.predicted)] if isinstance(score, CountedScore) else []
    return [
        Text(printable(name)),
        *(f"{value:.1f}" for value in (score.precision, score.recall, score.f1)),
        *counts,
    ]
