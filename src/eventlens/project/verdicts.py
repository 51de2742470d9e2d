"""Turns a person's step into changes to the ledger: the rows that it leaves, and its labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from eventlens.errors import UsageError, unknown
from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.merging.rows import incident_of
from eventlens.incidents.names.corpus import CorpusNames
from eventlens.incidents.records import Incident, Mention
from eventlens.incidents.reports.reading import located
from eventlens.incidents.table import Tabulator
from eventlens.pipeline.runner import Pipeline
from eventlens.project import edits, steps
from eventlens.project.reading import completed
from eventlens.project.storage.ledger import (
    LABEL,
    ROW,
    Changes,
    ConflictError,
    Label,
    Ledger,
    stamp,
)
from eventlens.project.storage.library import Library, Stored
from eventlens.project.storage.results import places_of
from eventlens.records import Event
from eventlens.schemas.notation import write_example

ACCEPTED, EDITED, REJECTED = "accepted", "edited", "rejected"
_LONGEST = 300  # Characters of a selection.
_Outcome = tuple[str, Sequence[Incident], Sequence[Label]]
"""A step's title, the rows that it leaves, and its labels."""


class Verdicts:
    """`rows` are those that can be seen now, and `types` the schema's names."""

    def __init__(
        self,
        ledger: Ledger,
        library: Library,
        rows: Mapping[str, Incident],
        types: Sequence[str],
        pipeline: Callable[[], Pipeline],
    ) -> None:
        self._ledger, self._library, self._rows = ledger, library, rows
        self._types, self._pipeline = types, pipeline
        self._replaced: list[Incident] = []
        self._turn = 1 + max((label.turn for label in ledger.labels.values()), default=0)

    def changes(self, step: steps.RowStep) -> tuple[str, Changes]:
        title, rows, labels = self._outcome(step)
        changes: dict[tuple[str, str], Incident | Label | None] = {
            (ROW, row.id): None for row in self._replaced
        }
        changes |= {(ROW, row.id): row for row in rows}
        return title, changes | {(LABEL, label.key): label for label in labels}

    def example(self, selection: steps.Selection) -> str:
        """The selection in its sentence, in a schema's notation."""
        where = self._located(selection)
        return _example(where["sentence"], where["within"])

    def _outcome(self, step: steps.RowStep) -> _Outcome:
        if isinstance(step, steps.Answer):
            label = replace(
                self._label_at(step.selection, step.type, step.holds), sampled=step.sampled
            )
            if label.key in self._ledger.labels:
                raise ConflictError("this has been answered already, perhaps in another tab.")
            return f"{'yes' if step.holds else 'no'} to {step.type}", [], [label]
        if isinstance(step, steps.Add):
            return self._added(step)
        if isinstance(step, steps.Merge):
            rows = list(map(self._seen, {seen.id: seen for seen in step.rows}.values()))
            return f"merge {len(rows)} rows", [replace(edits.merged(rows), review=EDITED)], []
        row = self._seen(step.row)
        match step:
            case steps.Accept() | steps.Reject():
                holds = isinstance(step, steps.Accept)
                judged = replace(row, review=ACCEPTED if holds else REJECTED)
                return (
                    "accept" if holds else "reject",
                    [judged],
                    list(self._labels(row, row.type, holds)),
                )
            case steps.Retype():
                return self._retyped(row, self._known(step.type))
            case steps.Move():
                return self._moved(row, step.selection)
            case steps.Split():
                return self._split(row, sorted(set(step.mentions)))
        source = span = None
        if step.selection:
            source, span = self._source(step.selection)
        mended = edits.with_cell(row, step.cell, step.text, source, span)
        return f"mend the {step.cell}", [replace(mended, review=EDITED)], []

    def _retyped(self, row: Incident, name: str) -> _Outcome:
        labels = [*self._labels(row, row.type, False), *self._labels(row, name, True)]
        mentions = tuple(replace(m, type=name) if m.type == row.type else m for m in row.mentions)
        return (
            f"change to {name}",
            [replace(row, type=name, mentions=mentions, review=EDITED)],
            labels,
        )

    def _moved(self, row: Incident, selection: steps.Selection) -> _Outcome:
        own = [m for m in row.mentions if m.document == selection.document]
        if not own:
            raise UsageError("the row has no mention in that document. Add an event, and merge it.")
        old = min(own, key=lambda mention: abs(mention.start - selection.start))
        new = replace(old, **self._located(selection), rule=edits.CHOSEN)
        overlaps = old.start < new.end and new.start < old.end
        labels = [self._label(old, old.type, False)] * (not overlaps) + [
            self._label(new, old.type, True)
        ]
        mentions = tuple(new if mention is old else mention for mention in row.mentions)
        return "move the trigger", [replace(row, mentions=mentions, review=EDITED)], labels

    def _split(self, row: Incident, chosen: list[int]) -> _Outcome:
        rest = [number for number in range(len(row.mentions)) if number not in chosen]
        if not (chosen and rest) or len(chosen) + len(rest) != len(row.mentions):
            raise UsageError("choose some of the row's mentions, but not all.")
        kept, new = (replace(edits.part_of(row, part), review=EDITED) for part in (rest, chosen))
        return "split a row", [kept, replace(new, id=self._new_id(new))], []

    def _added(self, step: steps.Add) -> _Outcome:
        label, (stored, _) = (
            self._label_at(step.selection, step.type, True),
            self._source(step.selection),
        )
        if (label.document, label.start) in places_of(self._rows.values()):
            raise UsageError("a row has this event already. Change its type, or split it.")
        document = stored.document.with_events(
            completed(self._pipeline(), stored.document, [label])
        )
        if not (reports := Tabulator(vague=True).read(document, stored.day).reports):
            raise UsageError(
                "these words cannot be a trigger. Select the word that names the event."
            )
        row = incident_of(reports, CorpusNames())
        return f"add a {step.type}", [replace(row, id=self._new_id(row), review=EDITED)], [label]

    def _new_id(self, row: Incident) -> str:
        return stamp([sorted(places_of([row])), self._ledger.last_step()])

    def _seen(self, seen: steps.Seen) -> Incident:
        if (row := self._rows.get(seen.id)) is None or stamp(row) != seen.stamp:
            raise ConflictError(
                "this row has changed since it was shown, in another tab or by new results. Look "
                "at it again."
            )
        self._replaced.append(row)
        return row

    def _known(self, name: str) -> str:
        if name not in self._types:
            raise unknown("event type", name, self._types)
        return name

    def _labels(self, row: Incident, name: str, holds: bool) -> Iterator[Label]:
        """A verdict on a row vouches for its clearest mention, and not for each."""
        own = [mention for mention in row.mentions if mention.type == row.type]
        for mention in sorted(own, key=lambda mention: -(mention.score or 1))[:1]:
            yield self._label(mention, name, holds)

    def _label(self, mention: Mention, name: str, holds: bool) -> Label:
        example = _example(mention.sentence, mention.within)
        return Label(mention.document, mention.start, mention.end, name, holds, example, self._turn)

    def _label_at(self, at: steps.Selection, name: str, holds: bool) -> Label:
        where = self._located(at)
        return Label(
            at.document,
            where["start"],
            where["end"],
            self._known(name),
            holds,
            self.example(at),
            self._turn,
        )

    def _located(self, selection: steps.Selection) -> dict[str, Any]:
        stored, span = self._source(selection)
        article = Article(stored.document.text)
        start, end = article.clean.to_clean(*span)
        if not any(map(str.isalnum, article.written[start:end])):
            raise UsageError("the selection holds no word. Select one.")
        return located(article, selection.document, Stretch(start, end))

    def _source(self, selection: steps.Selection) -> tuple[Stored, Stretch]:
        """With the selection's offsets, less any white space at its ends."""
        stored = self._library.by_name(selection.document)
        text = stored.document.text[selection.start : selection.end]
        if not text.strip() or len(text) > _LONGEST:
            raise UsageError(f"select some words, in up to {_LONGEST} characters.")
        start = selection.start + len(text) - len(text.lstrip())
        return stored, Stretch(start, start + len(text.strip()))


def _example(sentence: str, within: tuple[int, int]) -> str:
    return write_example(sentence, Event(type="", start=within[0], end=within[1]))
