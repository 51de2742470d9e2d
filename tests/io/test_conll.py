"""CoNLL and its variants."""

import logging

import pytest
from hypothesis import HealthCheck, given, settings
from seqeval.metrics.sequence_labeling import get_entities

import eventlens
from eventlens import Document, Event, InputError
from eventlens.text.cleaning import CleanText
from eventlens.text.excerpts import excerpts
from tests.io.labels import read, shape
from tests.strategies import labelled_documents


@pytest.mark.parametrize(
    "tags",
    [
        "B-A I-A O B-A B-B",
        "I-A I-A O I-A I-B",
        "B-A E-A O S-A S-B",
        "B-A E-A B-A E-A S-A",
        "O I-A B-A I-B O",
    ],
)
def test_conll_agrees_with_seqeval(tmp_path, tags):
    lines = [f"{word}  NN\t{tag}" for word, tag in zip("a#cde", tags.split(), strict=True)]
    (tmp_path / "a.conll").write_text("\r\n".join(["\ufeff-DOCSTART- O", "", "# id = 1", *lines]))
    [document] = read(tmp_path / "a.conll")
    assert [(e.type, e.start // 2, e.end // 2) for e in document.events] == get_entities(
        tags.split()
    )
    assert document.extra["group"].endswith("a.conll:1")


def test_conll_that_mixes_triggers_with_roles(tmp_path, caplog):
    (tmp_path / "a.txt").write_text(
        "aspirin I-Drug\ncaused I-Harm.Trigger\npain I-Effect\n\nbare\n"
    )
    documents = eventlens.read(tmp_path / "a.txt", labels=True, format="conll")
    assert shape(next(documents)) == [("Harm", 8, 14, [])]
    with pytest.raises(InputError, match=r"a\.txt:5: a token without a tag"):
        next(documents)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(document=labelled_documents())
def test_conll_keeps_each_trigger_or_names_it(tmp_path, caplog, document):
    def triggers(documents):
        shown = ((sentence, e) for d in documents for _, e, sentence in excerpts(d))
        return {
            (e.type, "".join(s.text[e.start - s.start : e.end - s.start].split())) for s, e in shown
        }

    caplog.clear()
    caplog.set_level(logging.WARNING)
    eventlens.write([document], tmp_path / "a.conll")
    back = read(tmp_path / "a.conll")
    assert "".join("".join(d.text for d in back).split()) == "".join(
        CleanText(document.text).text.split()
    )
    assert {(e.type, "".join(e.text.split())) for d in back for e in d.events} <= triggers(
        [document]
    )
    lost = len(document.events) - sum(len(d.events) for d in back)
    assert (f"are left out: {lost}," in caplog.text) == (lost > 0)


def test_a_label_inside_a_token_is_not_lost(tmp_path):
    document = Document("They counterattacked.", events=(Event(type="T", start=12, end=20),))
    eventlens.write([document], tmp_path / "a.conll")
    assert [event.text for event in read(tmp_path / "a.conll")[0].events] == ["attacked"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "New\tO\nYork\tO\nfell\tB-Fall\n"),
        ("a.conll", "New York\tO\nfell\tB-Fall\n"),
        ("a.conll", "1 New O\n2 York O\n3 fell B-Fall\n"),
        (
            "a.conll",
            "#begin document a\na 0 0 New -\na 0 1 York -\na 0 2 fell B-Fall\n\n#end document",
        ),
    ],
)
def test_variants_of_conll(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    [document] = read(tmp_path / name)
    assert (document.text, shape(document)) == ("New York fell", [("Fall", 9, 13, [])])
