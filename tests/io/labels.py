"""What the tests of labelled formats share."""

import eventlens

TEXT = "🔥 Rebels attacked the port."
MAVEN = {
    "id": "d1",
    "title": "A raid",
    "content": [
        {"sentence": "War came.", "tokens": ["War", "came", "."]},
        {
            "sentence": 'The "rebels" attacked and killed.',
            "tokens": ["The", "``", "rebels", "''", "attacked", "and", "killed", "."],
        },
    ],
    "events": [
        {"type": "Attack", "type_id": 23, "mention": [{"id": "m1", "sent_id": 1, "offset": [4, 5]}]}
    ],
    "negative_triggers": [{"id": "n1", "sent_id": 1, "offset": [2, 3]}],
}


def read(path, **options):
    return list(eventlens.read(path, labels=True, **options))


def shape(document):
    return [
        (e.type, e.start, e.end, [(a.role, a.start, a.end) for a in e.arguments])
        for e in document.events
    ]
