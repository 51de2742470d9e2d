"""What the page asks a person next about one type, and what the answers so far show."""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from eventlens.errors import unknown
from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.reports.reading import located
from eventlens.project.steps import Selection
from eventlens.project.storage.ledger import Label
from eventlens.project.teaching.teacher import Precision
from eventlens.project.workspace import Workspace
from eventlens.text.windows import Ints


class Question(msgspec.Struct, frozen=True):
    """Is the word `within` the sentence a trigger of the type?"""

    selection: Selection
    sentence: str
    within: tuple[int, int]
    score: float


class Standing(msgspec.Struct, frozen=True):
    """`found` counts the words that are now reported as of the type."""

    question: Question | None
    taught: int
    found: int
    precision: Precision


def standing(
    workspace: Workspace, name: str, *, sampled: bool, skipped: Sequence[Selection] = ()
) -> Standing:
    """With `sampled`, the question is drawn at random from what is reported."""
    teacher, library = workspace.teacher, workspace.library
    if name not in teacher.types.names:
        raise unknown("event type", name, teacher.types.names)

    def words_of(spans: Iterable[Label | Selection]) -> Ints:
        found = (
            teacher.pool.overlapping(library.number_of(s.document), s.start, s.end) for s in spans
        )
        return np.concatenate([np.zeros(0, np.int64), *found])

    with workspace.background.giving_way():
        type, decisions = teacher.types.names.index(name), teacher.decisions()
        labels = sorted(
            (own for own in workspace.ledger.labels.values() if own.type == name),
            key=lambda own: own.turn,
        )
        judged, passed = words_of(labels), words_of(skipped)
        word = (
            teacher.next_of_sample(type, judged)
            if sampled
            else teacher.most_telling(type, judged, passed)
        )
        sample = (
            own.holds
            for own in labels
            if own.sampled and (decisions[words_of([own])] == type).any()
        )
        question = None
        if word is not None:
            document = library.by_number(int(teacher.pool.documents[word])).document
            article, (start, end) = Article(document.text), teacher.pool.spans[word].tolist()
            where = located(article, document.id, Stretch(*article.clean.to_clean(start, end)))
            score = round(float(teacher.scores[word, type]), 2)
            question = Question(
                Selection(document.id, start, end), where["sentence"], where["within"], score
            )
        taught = sum(not label.sampled for label in labels)
        return Standing(question, taught, int((decisions == type).sum()), Precision.of(sample))
