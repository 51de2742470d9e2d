import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventlens.data.sentences import split_sentences
from eventlens.data.windows import Splitter
from eventlens.detection.folder import ModelFolder

SPLITTER = ModelFolder().splitter()
NARROW = Splitter(SPLITTER.tokenizer, max_pieces=48, mask_id=103)
BITS = st.sampled_from(
    [
        "Troops",
        "left",
        " ",
        "  ",
        ". ",
        "\n",
        "\r\n",
        "\n\n",
        "🔥",
        "e\u0301",
        "İ",
        "…",
        '"',
        "中",
        "\x1b",
        "\ud800",
        "\u200b",
        "x9" * 50,
    ]
)
TEXTS = st.lists(BITS | st.text(max_size=4), max_size=150).map("".join)


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


def words(text):
    return [text[w.starts[i] : w.ends[i]] for w in SPLITTER.windows(text) for i in w.owned]


@given(TEXTS)
def test_sentences_hold_every_visible_character_once(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@given(TEXTS)
def test_each_word_is_owned_by_one_window_whatever_the_window_size(text):
    def owned(splitter):
        return [(w.starts[i], w.ends[i]) for w in splitter.windows(text) for i in w.owned]

    found = owned(NARROW)
    assert found == owned(SPLITTER) == sorted(set(found))
    assert all(len(window.ids) <= 48 for window in NARROW.windows(text))
    covered = {offset for start, end in found for offset in range(start, end)}
    letters = {i for i, c in enumerate(text) if c.isalnum() and unicodedata.category(c) != "Cf"}
    assert letters <= covered


def test_pieces_are_those_of_the_tokenizer():
    text = "Paramilitaries counterattacked the U.S.-led force, didn't they?"
    [window] = SPLITTER.windows(text)
    assert window.ids.tolist() == SPLITTER.tokenizer.encode(text).ids


def test_text_that_spells_a_special_piece_stays_text():
    [window] = SPLITTER.windows("[MASK] and [SEP]")
    assert not {102, 103} & set(window.ids[1:-1].tolist())


def test_hiding_a_word_hides_all_its_pieces_and_no_others():
    [window] = SPLITTER.windows("Rebels counterattacked today")
    ids = window.masked(np.array([True, False, True]), 103)
    pieces = [SPLITTER.tokenizer.id_to_token(piece) for piece in ids]
    assert pieces[:2] + pieces[-2:] == ["[CLS]", "rebels", "today", "[SEP]"]
    assert len(pieces) > 5
    assert set(pieces[2:-2]) == {"[MASK]"}


def test_words():
    assert words("The U.S.-led 🔥 cafe\u0301 中文") == [
        "The",
        "U",
        ".",
        "S",
        ".",
        "-",
        "led",
        "🔥",
        "cafe\u0301",
        "中",
        "文",
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hard_wrapped_lines_are_joined_but_a_title_is_not(newline):
    first = (
        "Soldiers from the northern garrison, who had waited for weeks, finally "
        "attacked Port Louis on Monday."
    )
    second = "The governor of the island then fled to France with General Staff officers."
    text = newline.join(["Port falls", *textwrap.wrap(f"{first} {second}", 40)])
    assert [" ".join(sentence.split()) for sentence in sentences(text)] == [
        "Port falls",
        first,
        second,
    ]


def test_headlines_on_their_own_lines_stay_apart():
    lines = ["Rebels attack port", "PRICES FALL AGAIN", "Minister resigns over leak"]
    assert sentences("\n".join(lines)) == lines


def test_abbreviations_do_not_end_a_sentence():
    assert sentences("Gen. Lee led the U.S. Army. It lost.") == [
        "Gen. Lee led the U.S. Army.",
        "It lost.",
    ]
