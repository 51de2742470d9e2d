"""Cuts an argument into the people and things that it lists, without the words round them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.phrases import Token, is_verb, tokens_in
from eventlens.incidents.names.words import AUXILIARIES, DETERMINERS, is_plural, listed
from eventlens.incidents.numbers import NUMBER
from eventlens.text.phrases import PREPOSITIONS

_LEAD_IN = PREPOSITIONS | listed('and or both also only even including " “ ( [')
_ENDS_ALL = AUXILIARIES | listed(
    "who whom whose which that when while where because after before during as if since ; : . ? -"
    " — – according but"
)
_SEPARATES = listed(", and or including plus")
_DESCRIBING = listed("all most aged each mostly")
_PRESENT_VERBS = listed("injure injures wound wounds leave leaves displace displaces kills")
_LOCATING = listed("in at near from outside inside for")
_IN_A_QUANTITY = listed("least than to about around over")
_REMAINS = re.compile(r"the (?:body|bodies|life|lives|remains) of ")
_LONGEST = 60  # Tokens.


class Segment(NamedTuple):
    """One item of a list. `joint` is the word before it, such as "," or "including"."""

    tokens: list[Token]
    joint: str
    follows_place: bool = False  # The item before it ends in a phrase such as "at the airport".

    @property
    def span(self) -> Stretch:
        return Stretch(self.tokens[0].start, self.tokens[-1].end)

    @property
    def head(self) -> Token:
        """The last word before "of", or before brackets that end it."""
        is_closed = self.tokens[-1].word in (")", "]") or not is_plural(self.tokens[-1].word)
        for before, token in zip(self.tokens, self.tokens[1:], strict=False):
            if (
                (token.word == "of" or (is_closed and token.word in ("(", "[")))
                and before.word[0].isalpha()
                and usage(before.word).rarity > 0.3
            ):
                return before
        return next((t for t in reversed(self.tokens) if t.word[0].isalnum()), self.tokens[-1])


def segments(article: Article, argument: Stretch) -> Iterator[Segment]:
    if remains := _REMAINS.match(article.lower, *argument):
        argument = Stretch(remains.end(), argument.end)
    tokens = tokens_in(article, argument)[:_LONGEST]
    own: list[Token] = []
    joint, depth, follows_place = "", 0, False
    rest = ""  # The first word after the item's own phrase.
    for number, token in enumerate(tokens):
        word = token.word
        following = tokens[number + 1] if number + 1 < len(tokens) else None
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if not own and (
            (joint and word in _DESCRIBING) or _opens_a_clause(token, following, joint)
        ):
            break
        if (
            not own
            and (word in _LEAD_IN or word in _SEPARATES)
            and not _opens_quantity(word, following)
        ):
            joint = word if word in _SEPARATES else joint
        elif depth or word in (")", "]"):
            own += [token] * (bool(own) and not rest)
        elif word in _ENDS_ALL and not (
            word == "." and own and len(own[-1].word) < 5 and following
        ):
            break
        elif word in _SEPARATES and not _joins_one_phrase(own, token, following):
            yield from _finished(own, joint, follows_place)
            follows_place = rest in _LOCATING or (follows_place and word == ",")
            own, joint, rest = [], word, ""
        elif own and _ends_phrase(own, token, following):
            rest = rest if rest in _LOCATING else word
        elif not rest:
            own.append(token)
    yield from _finished(own, joint, follows_place)


def _finished(own: list[Token], joint: str, follows_place: bool) -> Iterator[Segment]:
    while own and (own[-1].word in ("'s", "'", "’", ".", "of", "the") or _is_unopened(own)):
        own = own[:-1]
    if own and any(token.word[0].isalnum() for token in own):
        yield Segment(own, joint, follows_place)


def _opens_a_clause(token: Token, following: Token | None, joint: str) -> bool:
    """As "wounded" does in "killed five and wounded 110", and "taken" in "taken to hospital"."""
    if following is None or token.is_capital:
        return False
    is_verb_form = is_verb(token) or (token.word.endswith("ing") and usage(token.word).noun < 0.2)
    if joint and token.word in _PRESENT_VERBS:
        return True
    has_object = following.word in PREPOSITIONS | DETERMINERS or re.fullmatch(
        NUMBER, following.word
    )
    return is_verb_form and bool(joint or has_object)


def _is_unopened(own: list[Token]) -> bool:
    return own[-1].word in '"”' and sum(token.word in '"“”' for token in own) % 2 == 1


def _opens_quantity(word: str, following: Token | None) -> bool:
    return following is not None and (word, following.word) in (
        ("at", "least"),
        ("up", "to"),
        ("as", "many"),
    )


def _joins_one_phrase(own: list[Token], token: Token, following: Token | None) -> bool:
    """As in "1,200", "Acme, Inc" and "political and military leaders"."""
    if following is None or not own:
        return False
    before = own[-1]
    if token.word == ",":
        is_number = before.word.isdigit() and following.start == token.end
        return is_number or following.word in ("inc", "ltd", "jr", "llc")
    if (
        following.word == "the"
        and before.is_capital
        and all(t.is_capital or t.word in ("of", "the") for t in own)
    ):
        return any(t.word == "of" for t in own)  # The Islamic State of Iraq and the Levant.
    is_adjective = (
        before.word.isalpha() and not before.is_capital and usage(before.word).last < 0.12
    )
    return is_adjective and following.word not in DETERMINERS


def _ends_phrase(own: list[Token], token: Token, following: Token | None) -> bool:
    """What follows says where, when or doing what. "Of" goes on with the phrase."""
    word, last = token.word, own[-1].word
    if word in PREPOSITIONS:
        is_in_name = (
            word == "for" and own[-1].is_capital and following is not None and following.is_capital
        )
        is_in_name = is_in_name and usage(last).capital < 0.95
        is_quantity = word in _IN_A_QUANTITY and (len(own) == 1 or last.isdigit())
        return not (word == "of" or is_in_name or is_quantity or last in ("as", "many"))
    follows_noun = last.isalpha() and last not in DETERMINERS and usage(last).last > 0.3
    is_participle = word.endswith("ing") and usage(word).noun < 0.2 and not token.is_capital
    is_time = word in ("yesterday", "today", "last", "here", "there", "early", "earlier", "tonight")
    is_new = word in ("the", "a", "an", "this") and last not in ("of", "and")
    return follows_noun and (is_verb(token) or is_participle or is_time or is_new)
