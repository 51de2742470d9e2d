"""Sentence boundaries, as offsets into the text as given."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

_LINE = re.compile(r"[^\r\n\f\u2028\u2029]+")
_ENDS_MID_SENTENCE = re.compile(
    r"(?:,|\b(?:a|an|the|of|to|in|on|at|by|for|from|with|and|or|that|was|were|is|said))$"
)
_ENDS_A_SENTENCE = re.compile(r"[.!?…][\"'”’)\]]*$")
_NO_BREAKS = str.maketrans("\r\n", "  ")


def split_sentences(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence, without the white space round it."""
    for start, end in _passages(text):
        passage = text[start:end].translate(_NO_BREAKS)
        # The splitter takes only valid Unicode; a lone surrogate becomes one "?", so offsets hold.
        boundaries = sentencex.get_sentence_boundaries(
            "en", passage.encode(errors="replace").decode()
        )
        cuts = [0, *(boundary["start_index"] for boundary in boundaries[1:]), len(passage)]
        for left, right in pairwise(cuts):
            sentence = passage[left:right]
            if stripped := sentence.strip():
                first = start + right - len(sentence.lstrip())
                yield first, first + len(stripped)


def _passages(text: str) -> Iterator[tuple[int, int]]:
    """Yield stretches that no sentence crosses: single lines, or lines that were hard-wrapped.

    A list of headlines and a wrapped paragraph both lack full stops at line ends. A paragraph
    counts as wrapped once any of its breaks plainly falls inside a sentence.
    """
    for paragraph in _paragraphs(text):
        lines = [text[start:end].strip() for start, end in paragraph]
        inside = [_breaks_a_sentence(line, following) for line, following in pairwise(lines)]
        width = max((len(line) for line, cut in zip(lines, inside, strict=False) if cut), default=0)
        start = paragraph[0][0]
        for index, cut in enumerate(inside):
            line = lines[index]
            if not (cut or (width and len(line) > 0.7 * width)):
                yield start, paragraph[index][1]
                start = paragraph[index + 1][0]
        yield start, paragraph[-1][1]


def _breaks_a_sentence(line: str, following: str) -> bool:
    tail = line[-12:]
    if _ENDS_A_SENTENCE.search(tail):
        return False
    return following[0].islower() or bool(_ENDS_MID_SENTENCE.search(tail))


def _paragraphs(text: str) -> Iterator[list[tuple[int, int]]]:
    """Yield the offsets of runs of lines that no blank line parts."""
    lines: list[tuple[int, int]] = []
    for match in _LINE.finditer(text):
        if match[0].isspace():
            continue
        if lines and text[lines[-1][1] : match.start()] not in ("\n", "\r\n", "\r"):
            yield lines
            lines = []
        lines.append(match.span())
    if lines:
        yield lines
