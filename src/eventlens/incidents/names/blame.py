"""Who claims an incident, is blamed for it or suffered it, outside its events' arguments."""

import re
from collections.abc import Iterator

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.names.participants import Participant, Participants
from eventlens.incidents.names.words import ARMED, is_plural
from eventlens.text.phrases import PREPOSITIONS

_DID = "carried out|perpetrated|committed|staged|launched|planted|placed|set off|detonated|ordered"
_PERFECT = r"(?:(?:has|have|had|later|also|today|yesterday|reportedly|allegedly) ){0,3}"
_WHO_FOLLOWS = re.compile(
    rf"\b(?:(?P<claimed>claimed by)|(?P<carried_out>(?:{_DID}|thrown|fired)(?: \w+){{0,4}}? by)|"
    r"(?P<blamed>attribut(?:ed|es)(?: \w+){0,4}? to|blame[ds](?: (?!for )\S+){1,9}? on|"
    r"blame[ds](?! for| on)|"
    r"(?<!been )(?<!was )(?<!were )(?<!is )(?<!are )accuse[ds](?! of| by)|the work of|"
    r"h[eo]lds?(?=(?: \S+){1,9} responsible))) "
)
_WHO_PRECEDES = re.compile(
    rf",? {_PERFECT}(?:(?P<claimed>claim(?:ed|s|ing) (?:responsibility|credit|the attack))|"
    rf"(?P<carried_out>(?:{_DID}) (?:the|a|an|this|two|several)\b)|"
    r"(?P<blamed>(?:is|are|was|were|been|being) (?:\w+ly |held )?(?:responsible for|blamed for|"
    r"accused of|"
    r"charged with|arrested for|convicted of|involved in|implicated in)|participated in|"
    r"(?:is|are|was|were)(?: \w+ to (?:be|have been))? behind))"
)
_BOUNDARY = re.compile(r"""[,;:"“]|\b(?:that|said|says|when|after|but|reported|announced)\b""")
_DENIED = re.compile(
    r"\b(?:no|not|nobody|none|never|neither|den(?:y|ied|ies)|if|whether|who)\b|n't"
)
_CUE = re.compile(
    r"claim|attribut|blame|accuse|work of|charged|arrested|convicted|involved|implicated|"
    rf"behind|participated|responsible|thrown|fired|{_DID}"
)
_REACH = 110
_IDENTIFIED = re.compile(
    r"\b(?:victims?|dead(?: \w+)?|wounded(?: \w+)?|injured(?: \w+)?|those killed|hostages|targets?"
    r"(?: of (?:the|this) \w+)?) (?:(?:was|were|is|are|ha(?:s|ve) been) (?:identified|named) as|"
    r"was|were|are|include[ds]?):? "
)
_ARMED = re.compile(rf"\b(?:{'|'.join(sorted(ARMED))}|death squads?)\b")
_NO_SUSPICION = re.compile(
    r"\b(?:against|with|from|anti|counter|former|killed|no|of the)[ -](?:\w+ )?$"
)


def blamed(
    article: Article, sentence: Stretch, participants: Participants
) -> Iterator[Participant]:
    text = article.lower
    if not _CUE.search(text, *sentence):
        return
    for pattern in (_WHO_FOLLOWS, _WHO_PRECEDES):
        for match in pattern.finditer(text, *sentence):
            before = max(sentence.start, match.start() - _REACH)
            start = max(
                [before, *(b.end() for b in _BOUNDARY.finditer(text, before, match.start()))]
            )
            if _DENIED.search(text, max(start, match.start() - 45), match.end()):
                continue
            after = Stretch(match.end(), min(sentence.end, match.end() + _REACH))
            if (stop := text.find(" responsible", *after)) > 0:
                after = Stretch(after.start, stop)
            who = after if pattern is _WHO_FOLLOWS else Stretch(start, match.start())
            rule = str(match.lastgroup).replace("_", " ")
            yield from (p._replace(rule=rule) for p in participants(who, acting=True)[:1])


def armed(article: Article, sentence: Stretch, participants: Participants) -> Iterator[Participant]:
    """Gunmen, rebels and the like, with the name that stands before that word."""
    for match in _ARMED.finditer(article.lower, *sentence):
        if is_plural(match[0]) and not _NO_SUSPICION.search(article.before(match.start(), 25)):
            name = re.search(
                r"(?:[A-Z]\S+ ){1,4}$",
                article.text[max(sentence.start, match.start() - 60) : match.start()],
            )
            phrase = Stretch(match.start() - len(name[0] if name else ""), match.end())
            yield from (
                p._replace(rule="armed group in the sentence")
                for p in participants(phrase, acting=True)
            )


def identified(
    article: Article, sentence: Stretch, participants: Participants
) -> Iterator[Participant]:
    """As in "The victims were identified as"."""
    if match := _IDENTIFIED.search(article.lower, *sentence):
        if article.lower[match.end() : sentence.end].partition(" ")[0] in PREPOSITIONS:
            return
        found = participants(Stretch(match.end(), sentence.end), acting=False)
        is_listed = match[0].endswith("as ") or "target" in match[0]
        yield from (p._replace(rule="named as a victim") for p in found if p.is_name or is_listed)
