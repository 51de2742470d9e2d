"""Explanations as plain sentences."""

from collections import Counter
from collections.abc import Sequence

from eventlens.explanation.happened import CLEAR_FACT
from eventlens.records import (
    Event,
    Explanation,
    Flip,
    NearExample,
    Part,
    Reason,
    Structure,
    Support,
    WordWeight,
    is_fact,
)
from eventlens.text.excerpts import counted

_NOTABLE = 0.005  # Anything less would print as 0.00.
_NOTABLE_LOG_ODDS = 0.1
_LABELS = 3


def why(event: Event, explanation: Explanation, *, alone_is_enough: bool, searched: bool) -> str:
    """For a reported event. `searched` says whether a flip was looked for."""
    alone, *others = explanation.parts
    head = f"{_quote(event.text)} is {event.type} ({event.score:.2f})"
    effects = [_effect(part) for part in others if abs(part.weight) >= _NOTABLE]
    context = _join(effects) if effects else "the context adds nothing"
    if explanation.flip is not None:
        flip = _flip(explanation.flip)
        return f"{head}: the trigger alone gives {alone.weight:.2f}, {context}; {flip}."
    if alone_is_enough and searched:
        return (
            f"{head}, and the trigger alone decides: it gives {alone.weight:.2f}, {context}; "
            f"no hiding of other words was found that changes the type.{_trained(explanation)}"
        )
    enough, trained = ("is enough and ", _trained(explanation)) if alone_is_enough else ("", "")
    return f"{head}: the trigger alone {enough}gives {alone.weight:.2f}, {context}.{trained}"


def why_not(
    event: Event, explanation: Explanation, *, instead: str | None, inside: bool, threshold: float
) -> str:
    """For a span that is no event, or one of the type `instead`."""
    head = f"{_quote(event.text)} is not {event.type}"
    score = f"{event.score:.2f}" if (event.score or 0) >= _NOTABLE else "under 0.01"
    if instead is not None:
        winner = next(rival.score for rival in explanation.rivals if rival.type == instead)
        clauses = [f"{head} ({score}) but {instead} ({winner:.2f})"]
    elif inside:
        clauses = [f"{head} ({score}): it reads as the later part of a longer trigger"]
    else:
        clauses = [
            f"{_quote(event.text)} is no event: as {event.type} it scores {score}, "
            f"and an event needs {threshold:.2f}"
        ]
    ranked = sorted(explanation.phrases, key=lambda word: -abs(word.weight))
    for side, sign in (("for", 1), ("against", -1)):
        words = [word for word in ranked if sign * word.weight >= _NOTABLE_LOG_ODDS][:3]
        clauses.append(_speak(words, f"{side} {event.type if sign > 0 else 'it'}"))
    if explanation.flip is not None:
        clauses.append(_flip(explanation.flip))
    return "; ".join(clauses) + "."


def of_happened(reason: Reason) -> str:
    head = "happened" if is_fact(reason.score) else "not stated as fact"
    if not reason.cues:
        is_clear = reason.score >= CLEAR_FACT
        end = ", whichever phrase is hidden" if is_clear else ": removing no one word raises it"
        return f"{head} ({reason.score:.2f}){end}."
    cue = reason.cues[0]
    change = f"it from {reason.score:.2f} to {cue.score:.2f}"
    if not cue.removed:
        return f"{head}: hiding {_quote(cue.text)} lowers {change}."
    doubt = ", but with doubt" if is_fact(reason.score) else ""
    return f"{head}{doubt}: removing {_quote(cue.text)} raises {change}."


def of_role(reason: Reason) -> str:
    head = f"{_quote(reason.text)} is the {reason.role} ({reason.score:.2f})"
    if not reason.cues:
        return f"{head} by its place, whichever phrase is hidden."
    cue = reason.cues[0]
    hidden = "its own words" if (cue.start, cue.end) == (reason.start, reason.end) else ""
    lost = f"makes it the {cue.becomes}" if cue.becomes else "makes it no argument"
    outcome = f"lowers that to {cue.score:.2f}" if cue.score else lost
    return f"{head}: hiding {hidden or _quote(cue.text)} {outcome}."


def of_examples(examples: Sequence[NearExample]) -> str:
    """The nearest example, and the nearest counterexample if that is nearer still."""
    first = examples[0]
    listed = [first, *[e for e in examples if first.counter and not e.counter][:1]]
    return " ".join(
        f'Nearest {"counter" * e.counter}example ({e.likeness:.2f}): "{e.text}"' for e in listed
    )


def by_neurons(event: Event, structure: Structure, *, has_paths: bool) -> str:
    """For an explanation by neurons. `has_paths` says whether `support` was looked for."""
    head = f"{_quote(event.text)} is {event.type} ({event.score:.2f})"
    kept = f"{len(structure.neurons)} of {structure.of} neurons alone"
    if has_paths:
        paths = [
            f"the {path.role} {_quote(path.text)} adds {path.weight:.2f}, "
            f"{min(1, path.restored or 0):.0%} of it through {_neurons(path)}"
            for path in structure.support
        ]
        why_none = "no argument adds to it" if event.arguments else "it has no argument"
        clauses = paths or [f"{why_none}, so the trigger decides"]
        return f"{head}: {'; '.join(clauses)}; {kept} give {structure.score:.2f}."
    verdict = "make it" if structure.likeliest == event.type else f"make {structure.likeliest}"
    names = Counter(
        f"the {n.kind} {_quote(n.name) if n.kind == 'trigger' else n.name}"
        for n in structure.neurons
        if n.name is not None
    )
    counted = [f"{name} ({count})" for name, count in names.most_common()]
    named = f"they stand for {_join(counted)}" if counted else "none has a known concept"
    return f"{head}: {kept} {verdict} the likeliest type; {named}."


def _trained(explanation: Explanation) -> str:
    """A further sentence, on how the trigger's words were labelled."""
    if (labels := explanation.training) is None:
        return ""
    if not labels:
        return " In the training labels it is never a trigger."
    listed = [f"{x.type or 'no event'} {counted(x.count, 'time')}" for x in labels[:_LABELS]]
    if others := sum(label.count for label in labels[_LABELS:]):
        listed.append(f"something else {counted(others, 'time')}")
    return f" In the training labels it is {_join(listed)}."


def _neurons(path: Support) -> str:
    return counted(len(path.neurons), "neuron")


def _effect(part: Part) -> str:
    verb = "add" if part.weight > 0 else "take"
    amount = f"{'' if part.weight > 0 else 'away '}{abs(part.weight):.2f}"
    if part.kind == "rest":
        return f"the other words {verb} {amount}"
    return f"the {part.role} {_quote(part.text)} {verb}s {amount}"


def _flip(flip: Flip) -> str:
    hidden = _join([_quote(span.text) for span in flip.hidden])
    return f"hiding {hidden} makes it {flip.becomes or 'no event'}"


def _speak(words: Sequence[WordWeight], side: str) -> str:
    if not words:
        return f"no word speaks {side}"
    verb = "speaks" if len(words) == 1 else "speak"
    return f"{_join([_quote(word.text) for word in words])} {verb} {side}"


def _join(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def _quote(text: str) -> str:
    words = text.split()
    return '"' + " ".join(words if len(words) <= 8 else [*words[:5], "…", *words[-2:]]) + '"'
