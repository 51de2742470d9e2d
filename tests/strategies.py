"""Random labelled documents, with all that an annotation file can hold."""

from hypothesis import strategies as st

from eventlens import Argument, Document, Event, Span

_WORDS = st.sampled_from(["raid", "U.S.-led", "é", "🔥", "#", '"', "O", "中文", "a,b;", "."])
_GAPS = st.sampled_from([" ", "  ", "\n", "\r\n", "\t", ". ", "\n\n"])


@st.composite
def labelled_documents(draw):
    text, words = "", []
    for word in draw(st.lists(_WORDS, min_size=1, max_size=8)):
        words.append((len(text), len(text) + len(word)))
        text += word + draw(_GAPS)

    def place():
        first = draw(st.integers(0, len(words) - 1))
        last = draw(st.integers(first, min(first + 2, len(words) - 1)))
        start, end = words[first][0], words[last][1]
        if first == last or draw(st.booleans()):
            return {"start": start, "end": end, "text": text[start:end]}
        parts = tuple(Span(start=a, end=b, text=text[a:b]) for a, b in (words[first], words[last]))
        return {
            "start": start,
            "end": end,
            "text": " ".join(p.text for p in parts),
            "fragments": parts,
        }

    places = [place() for _ in range(draw(st.integers(0, 3)))]

    def argument():
        role, nested = draw(st.sampled_from(["Theme", "Side_1"])), draw(st.integers(0, 7))
        if nested < len(places):
            return Argument(role=role, event=f"E{nested + 1}", **places[nested])
        return Argument(role=role, **place())

    events = tuple(
        Event(
            type=draw(st.sampled_from(["Attack", "Life:Die"])),
            id=f"E{number}",
            score=draw(st.sampled_from([None, 0.25, 1.0])),
            happened=draw(st.sampled_from([None, 0.0, 0.00001])),
            attributes=draw(st.sampled_from([None, {"Negated": True, "Degree": "Low"}])),
            arguments=tuple(argument() for _ in range(draw(st.integers(0, 3)))),
            **own,
        )
        for number, own in enumerate(places, 1)
    )
    return Document(text, events=events)
