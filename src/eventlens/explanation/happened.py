"""The reason for `happened`: the words that cast doubt, or those that make it a clear fact."""

import math
from collections.abc import Iterator, Sequence

from eventlens.explanation.readings import Readings, cue_at, read_without
from eventlens.explanation.units import Units
from eventlens.pipeline.runner import Pipeline
from eventlens.records import Cue, Event, Reason

CLEAR_FACT = 0.85
_LISTED = 3
_RISES, _FALLS = 0.005, 0.05  # A smaller change is no cue.
_ENOUGH = 0.1
_PAIR_NEEDS = 2.0  # Times the effect of its better half, in log-odds.


def happened_reasons(
    pipeline: Pipeline, events: Sequence[Event], units: Sequence[Units], masked: Sequence[Readings]
) -> list[Reason | None]:
    """For each event of one window. `masked` has its readings with each phrase hidden.

    Words that cast doubt are removed and not masked: "they [MASK] know" still reads as a denial.
    """
    doubts = [e.happened is not None and e.happened < CLEAR_FACT for e in events]
    singles = [
        context.tokens if doubt else [] for context, doubt in zip(units, doubts, strict=True)
    ]
    removed = read_without(pipeline, units, singles, remove=True)
    pairs = list(map(_pairs, events, units, removed, strict=True))
    for readings, more in zip(
        removed, read_without(pipeline, units, pairs, remove=True), strict=True
    ):
        readings |= more
    reasons: list[Reason | None] = []
    for number, event in enumerate(events):
        if (score := event.happened) is None:
            reasons.append(None)
            continue
        find, source = (_doubts, removed) if doubts[number] else (_assurances, masked)
        cues = tuple(find(score, units[number], source[number]))
        reasons.append(Reason(score=score, cues=cues[:_LISTED]))
    return reasons


def _pairs(event: Event, units: Units, readings: Readings) -> Iterator[range]:
    """Where no one word does much, the strongest with a neighbour: "would not" doubts twice."""
    if any((after.happened or 0) - (event.happened or 0) >= _ENOUGH for after in readings.values()):
        return
    strongest = sorted(readings, key=lambda span: -(readings[span].happened or 0))[:_LISTED]
    for left, right in zip(units.tokens, units.tokens[1:], strict=False):
        if left.stop == right.start and (left in strongest or right in strongest):
            yield range(left.start, right.stop)


def _doubts(score: float, units: Units, readings: Readings) -> Iterator[Cue]:
    after = {span: details.happened or 0 for span, details in readings.items()}

    def strength(span: range) -> float:
        rise = _log_odds(after[span]) - _log_odds(score)
        return rise if span in units.tokens else rise / _PAIR_NEEDS

    taken: set[int] = set()
    for span in sorted(after, key=strength, reverse=True):
        if after[span] - score >= _RISES and taken.isdisjoint(span):
            taken.update(span)
            yield cue_at(units.window, span, after[span], removed=True)


def _assurances(score: float, units: Units, readings: Readings) -> Iterator[Cue]:
    after = {phrase: readings[phrase].happened or 0 for phrase in units.all}
    for phrase in sorted(after, key=after.__getitem__):
        if score - after[phrase] >= _FALLS:
            yield cue_at(units.window, phrase, after[phrase])


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-4) / (1 - probability + 1e-4))
