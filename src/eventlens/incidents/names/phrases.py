"""Finds a sentence's noun phrases without a parser, from how its words are commonly used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.words import AUXILIARIES, DETERMINERS, EMPTY, PRONOUNS, SPEECH
from eventlens.text.phrases import is_content

_TOKEN = re.compile(r"(?:[A-Z]\.){1,4}|['’]s\b|\w+(?:-\w+|['’](?!s\b|ve|re|ll|d\b)\w+)*|\S")
_LONGEST = 6


class Token(NamedTuple):
    start: int
    end: int
    word: str  # In lower case.
    is_capital: bool


class NounPhrase(NamedTuple):
    """Tokens `first` to `head` of a sentence: a pronoun, or a noun with what stands before it."""

    tokens: list[Token]
    first: int
    head: int

    @property
    def span(self) -> Stretch:
        return Stretch(self.tokens[self.first].start, self.tokens[self.head].end)

    def word(self, place: int) -> str:
        """Nothing, outside the sentence."""
        return self.tokens[place].word if 0 <= place < len(self.tokens) else ""


def tokens_in(article: Article, stretch: Stretch) -> list[Token]:
    return [
        Token(*match.span(), match[0].lower().replace("’", "'"), match[0][0].isupper())
        for match in _TOKEN.finditer(article.text, *stretch)
    ]


def noun_phrases(tokens: list[Token]) -> Iterator[NounPhrase]:
    """Some that are none are among them. It is for their user to weigh each."""
    for place, token in enumerate(tokens):
        following = tokens[place + 1] if place + 1 < len(tokens) else None
        if token.word in PRONOUNS:
            yield NounPhrase(tokens, place, place)
        elif _may_be_noun(token) and not (following and _continues(token, following)):
            first = place
            while (
                first and place - first < _LONGEST and _modifies(tokens[first - 1], tokens[first])
            ):
                first -= 1
            yield NounPhrase(
                tokens,
                first - (first > 0 and tokens[first - 1].word in DETERMINERS - {"that"}),
                place,
            )


def is_verb(token: Token) -> bool:
    word = token.word
    if word in AUXILIARIES or word in SPEECH:
        return True
    in_use = usage(word)
    is_past = word.endswith("ed") and in_use.noun < 0.3
    return not token.is_capital and (is_past or in_use.verb > 0.1 + 2 * in_use.noun)


def _may_be_noun(token: Token) -> bool:
    word = token.word
    if not word[0].isalpha() or not is_content(word) or word in EMPTY or word in PRONOUNS:
        return False
    is_adverb = word.endswith("ly") and usage(word).noun < 0.2
    return token.is_capital or not (is_verb(token) or is_adverb or usage(word).noun < 0.04)


def _continues(token: Token, following: Token) -> bool:
    if not _may_be_noun(following):
        return False
    if token.is_capital == following.is_capital:
        return token.is_capital or usage(token.word).last < 0.3 or usage(following.word).noun > 0.45
    return usage(token.word).last < 0.2


def _modifies(token: Token, following: Token) -> bool:
    if following.is_capital and not token.is_capital:
        return token.word in ("de", "al", "bin", "van", "von")
    return token.word[0].isdigit() or (_may_be_noun(token) and token.word not in DETERMINERS)
