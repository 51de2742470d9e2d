"""Whom a pronoun stands for. A linear model, fitted on GUM, ranks the phrases before it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eventlens.incidents.article import LETTERS, Article, Stretch
from eventlens.incidents.lexicon import Usage, usage
from eventlens.incidents.names import words
from eventlens.incidents.names.phrases import NounPhrase, is_verb, noun_phrases, tokens_in
from eventlens.incidents.names.words import PRONOUNS
from eventlens.incidents.weights import fitted
from eventlens.text.phrases import PREPOSITIONS
from eventlens.text.windows import Floats

SURE = 0.62  # The probability from which an antecedent is taken.
_BACK = 8, 8, 3, 3  # The sentences that are searched for each kind of pronoun.
_SHARPNESS, _DOUBT = 2, 0.2
_MOST, _CHAIN = 45, 40  # Candidates, and pronouns that lead one to another.
_OPENS_A_CLAUSE = words.listed(
    ', " “ ; : that but when while after before because if although as since until where though'
)
_DUMMY = re.compile(
    r"it(?:['’]s| is| was| \w+ be| has been| seems| appears)(?: \w+){1,3} (?:that|to|wh)"
)
_FORMS = words.POSSESSIVES, words.listed("he she it they"), words.listed("him them")


class Candidate(NamedTuple):
    phrase: NounPhrase
    sentence: int
    traits: list[float]  # The features that are the same for every pronoun.
    is_subject: bool
    is_quoted: bool

    @property
    def head(self) -> str:
        return self.phrase.word(self.phrase.head)


class Pronouns:
    """Of one article. Sentences are read when a pronoun needs them."""

    def __init__(self, article: Article) -> None:
        self._article = article
        self._sentences: dict[int, list[Candidate]] = {}
        self._beliefs: dict[int, dict[Stretch, float]] = {}

    def antecedent(self, start: int, least: float = SURE) -> Stretch | None:
        """The noun phrase that the pronoun at an offset stands for, if that is clear enough."""
        beliefs = self._believed(start)
        best = max(beliefs, key=beliefs.__getitem__, default=None)
        return best if best and beliefs[best] >= least else None

    def choices(self, start: int) -> tuple[int, list[Candidate], Floats] | None:
        """A pronoun's kind, its candidates, and features [1 + candidates, ...], "none" first."""
        number = self._article.number_at(start)
        own = self._candidates(number)
        pronoun = next(
            (c for c in own if c.phrase.span.start == start and c.head in PRONOUNS), None
        )
        if pronoun is None:
            return None
        kind, before = (
            PRONOUNS[pronoun.head],
            range(max(0, number - _BACK[PRONOUNS[pronoun.head]]), number + 1),
        )
        candidates = [
            candidate
            for sentence in before
            for candidate in self._candidates(sentence)
            if candidate.phrase.span.end <= start
            and PRONOUNS.get(candidate.head, kind) == kind
            and (kind > words.SHE or _may_be_one_person(candidate))
        ][: -_MOST - 1 : -1]
        rows = [
            [*c.traits, *pair, 0, 0]
            for c, pair in zip(candidates, self._pairs(pronoun, candidates), strict=True)
        ]
        is_dummy = bool(_DUMMY.match(self._article.lower, start))
        none = [0.0] * (len(rows[0]) - 2) + [1, is_dummy] if rows else []
        return (kind, candidates, np.array([none, *rows], np.float32)) if rows else None

    def _believed(self, start: int, depth: int = 0) -> dict[Stretch, float]:
        """The probability of each person or thing, under its likeliest phrase.

        An earlier pronoun passes its share on, mostly to its own likeliest antecedent.
        """
        if start in self._beliefs:
            return self._beliefs[start]
        shares: dict[Stretch, float] = defaultdict(float)
        if depth < _CHAIN and (choices := self.choices(start)):
            kind, candidates, features = choices
            logits = features @ fitted("pronouns")[kind]
            odds = np.exp(logits - logits.max())
            for candidate, share in zip(candidates, (odds / odds.sum())[1:].tolist(), strict=True):
                if candidate.head not in PRONOUNS:
                    shares[candidate.phrase.span] += share
                elif share > 0.02:
                    earlier = self._believed(candidate.phrase.span.start, depth + 1)
                    total = sum(p**_SHARPNESS for p in earlier.values()) + _DOUBT**_SHARPNESS
                    for span, p in earlier.items():
                        shares[span] += share * p**_SHARPNESS / total
        self._beliefs[start] = beliefs = self._pooled(shares)
        return beliefs

    def _pooled(self, shares: dict[Stretch, float]) -> dict[Stretch, float]:
        """Phrases of which one has the other's last word are taken to be of one thing."""
        pools: dict[Stretch, float] = defaultdict(float)
        own = {
            span: self._article.lower[slice(*span)].split()
            for span in shares
            if shares[span] > 0.005
        }
        for span in sorted(own, key=shares.__getitem__, reverse=True):
            same = (p for p in pools if own[span][-1] in own[p] or own[p][-1] in own[span])
            pools[next(same, span)] += shares[span]
        return dict(pools)

    def _pairs(self, pronoun: Candidate, candidates: list[Candidate]) -> Iterator[list[float]]:
        """The features that depend on the pronoun, for candidates from the nearest."""
        start, kind = pronoun.phrase.span.start, PRONOUNS[pronoun.head]
        possessive, subject, object_ = (pronoun.head in form for form in _FORMS)
        subjects = agreeing = pronouns = 0
        for rank, candidate in enumerate(candidates):
            apart, end = pronoun.sentence - candidate.sentence, candidate.phrase.span.end
            between = self._article.lower[end:start]
            is_pronoun = candidate.head in PRONOUNS
            agrees = is_pronoun or _agrees(candidate, kind)
            in_clause = not apart and not re.search(
                r"[,;]| (?:that|when|after|and|but|to) ", between
            )
            yield [
                *(apart == n for n in range(3)),
                apart,
                math.log(1 + rank),
                math.log(1 + len(between)),
                "\n" in between,
                agrees,
                agrees and not agreeing,
                agrees * math.log(1 + agreeing),
                agrees and candidate.is_subject and not subjects,
                math.log(1 + subjects),
                min(pronouns, 2),
                candidate.is_quoted != pronoun.is_quoted,
                possessive and not apart,
                possessive and not apart and candidate.is_subject,
                possessive and in_clause,
                subject and not apart and candidate.is_subject,
                subject and apart == 1 and candidate.is_subject,
                not possessive and in_clause,
                object_ and not apart and candidate.is_subject and not subjects,
                len(between) < 2,
                between.strip() == "and",
            ]
            subjects += agrees and candidate.is_subject
            agreeing += agrees
            pronouns += is_pronoun

    def _candidates(self, number: int) -> list[Candidate]:
        if number not in self._sentences:
            start, end = self._article.sentences[number]
            tokens = tokens_in(self._article, Stretch(start, min(end, start + 2000)))
            line = self._article.text.rfind("\n", max(0, start - 2000), start) + 1 or max(
                0, start - 2000
            )
            self._sentences[number] = [
                self._candidate(phrase, number, rank, line)
                for rank, phrase in enumerate(noun_phrases(tokens))
            ]
        return self._sentences[number]

    def _candidate(self, phrase: NounPhrase, sentence: int, rank: int, line: int) -> Candidate:
        tokens, first, last = phrase
        head, start = tokens[last], tokens[first].start
        before, after = phrase.word(first - 1), phrase.word(last + 1)
        lead = self._article.text[line:start]
        is_quoted = bool((lead.count('"') + lead.count("“") + lead.count("”")) % 2)
        following = tokens[last + 1 : last + 3]
        has_verb = any(map(is_verb, following[: 1 + after.endswith("ly") + (after == "also")]))
        is_governed = before in PREPOSITIONS and before not in _OPENS_A_CLAUSE
        opens = not before or before in _OPENS_A_CLAUSE
        is_subject = not is_governed and (
            has_verb or before in words.SPEECH or (opens and not rank)
        )
        is_pronoun = head.word in PRONOUNS
        is_noun, is_name = not is_pronoun, head.is_capital and not is_pronoun
        is_word = is_noun and not is_name
        own = [token.word for token in tokens[first : last + 1]]
        use, article = usage(head.word), own[0]
        is_titled = is_name and not words.TITLES.isdisjoint(
            [*own[:-1], before, phrase.word(first - 2)]
        )
        traits = [
            is_pronoun,
            is_pronoun and head.word in words.POSSESSIVES,
            is_name,
            is_subject,
            has_verb,
            opens,
            not rank,
            math.log(1 + rank),
            is_governed,
            before == "of",
            before in ("in", "at", "on"),
            before == "by",
            before in words.SPEECH or after in words.SPEECH,
            first > 0 and is_verb(tokens[first - 1]),
            before == "and",
            before in ("is", "was", "as"),
            after == "'s",
            after == "and",
            after == "of",
            after == "who" or phrase.word(last + 2) == "who",
            lead.count("(") > lead.count(")"),
            not sentence,
            tokens[-1].word.isalnum(),
            is_noun and article == "the",
            is_name and article == "the",
            is_noun and article in ("a", "an"),
            is_noun and article in words.POSSESSIVES,
            is_word and first == last,
            is_name and last - first in (1, 2),
            is_titled,
            is_noun and words.is_plural(head.word),
            is_noun * _femaleness(own),
            is_noun * math.log(self._counts[head.word] or 1),
            is_name * math.log(self._counts[head.word] or 1),
            is_name * use.place,
            is_name * use.capital,
            is_name * use.acronym,
            is_name * use.noun,
            is_name * use.rarity,
            is_name * usage(own[0]).person,
            is_noun * math.log(0.02 + use.person),
            *(is_noun * share for share in use[Usage._fields.index("person") :]),
            is_word * use.noun,
            is_word * use.verb,
            is_word * use.last,
            is_word * use.plural,
            is_word * use.rarity,
            is_word and head.word.endswith("ing"),
        ]
        return Candidate(phrase, sentence, traits, is_subject, is_quoted)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(LETTERS.findall(self._article.lower))


def _femaleness(own: list[str]) -> float:
    """From -1 to 1."""
    for word in own:
        if word in words.MALE or word in words.FEMALE:
            return 1 if word in words.FEMALE else -1
    given = next(
        (word for word in own if word not in words.TITLES and word not in words.DETERMINERS), own[0]
    )
    return 2 * usage(given).female - 1


def _may_be_one_person(candidate: Candidate) -> bool:
    head, use = candidate.phrase.tokens[candidate.phrase.head], usage(candidate.head)
    if head.is_capital or head.word in PRONOUNS:
        return head.word in PRONOUNS or use.person > 0.03
    return use.person > 0.15 and not words.is_plural(head.word)


def _agrees(candidate: Candidate, kind: int) -> bool:
    tokens, first, last = candidate.phrase
    use, own = usage(candidate.head), [token.word for token in tokens[first : last + 1]]
    is_many = words.is_plural(candidate.head)
    if tokens[last].is_capital:
        is_person = (
            own[0] != "the" and (use.person + usage(own[0]).person) > 0.6
        ) or use.person > 0.6
        is_many = is_many and not is_person
    else:
        is_person = use.person > 0.35 and not is_many
    if kind in (words.HE, words.SHE):
        return is_person and (1 if kind == words.SHE else -1) * _femaleness(own) > -0.3
    if kind == words.THEY:
        return is_many or candidate.phrase.word(first - 1) == "and"
    return not (is_many or is_person or use.time > 0.5)
