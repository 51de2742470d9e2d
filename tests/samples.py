"""Texts and small helpers that several test files use."""

import json
import sys

COMMAND = [sys.executable, "-m", "eventlens"]
BEATEN = "The driver was beaten over the head by a thug."
NEWS = [
    BEATEN,
    "Rebels attacked the port at dawn and killed two guards.",
    "The company released its second album in 2004 and toured Europe.",
    "Police never arrested him, although the court had charged him with fraud.",
    "The storm hit the coast on Friday, destroying hundreds of homes.",
    "The council held a meeting and passed the budget.",
    "Troops took the town after a short battle.",
    "She won the race and set a new record.",
    "The minister left the party and formed a new one.",
    "Talks broke down and the union called a strike.",
]


def spans(document):
    return [(event.start, event.end) for event in document.events]


def event_at(document, word):
    [event] = [event for event in document.events if event.text == word]
    return event


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


def label(text, word, kind, **more):
    """An event at the first place of a word."""
    start = text.index(word)
    return {"type": kind, "start": start, "end": start + len(word), **more}


def argument(text, words, role):
    start = text.index(words)
    return {"role": role, "start": start, "end": start + len(words)}


SCRIPT = '"><script>window.ran = 1</script><img src=x onerror="window.ran = 1">'
