"""Third-person pronouns in GUM, from raw text."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import print_table, share
from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.names.pronouns import Pronouns
from eventlens.incidents.names.words import HE, PRONOUNS, SHE
from eventlens.incidents.places.finding import NAME
from recipes.inventory import records


class Gold(NamedTuple):
    """A pronoun, and the head words of all the other mentions of what it stands for."""

    span: Stretch
    heads: list[Stretch]

    def is_right(self, phrase: Stretch) -> bool:
        return any(phrase.holds(*head) for head in self.heads)


def pronouns_of(record: dict[str, Any], article: Article) -> Iterator[Gold]:
    for entity in record["entities"]:
        if entity["form"] == "pronoun" and entity["text"].lower() in PRONOUNS:
            same = (
                e for e in record["entities"] if e["cluster"] == entity["cluster"] and e != entity
            )
            heads = [Stretch(*article.clean.to_clean(*other["head"])) for other in same]
            yield Gold(Stretch(*article.clean.to_clean(entity["start"], entity["end"])), heads)


def nearest_name(article: Article, start: int) -> Stretch | None:
    names = [m for m in NAME.finditer(article.text, 0, start) if m[0].lower() not in PRONOUNS]
    return Stretch(*names[-1].span()) if names else None


def report(data: Path, split: str) -> None:
    results: dict[str, list[bool | None]] = {}
    for record in records(data / f"gum/{split}.jsonl.gz"):
        article = Article(record["text"])
        pronouns = Pronouns(article)
        for gold in pronouns_of(record, article):
            start, end = gold.span
            found = {"All": pronouns.antecedent(start)}
            is_personal = PRONOUNS.get(article.lower[start:end]) in (HE, SHE)
            found["He and she" if is_personal else "It and they"] = found["All"]
            found["All, by the nearest name"] = nearest_name(article, start)
            for name, phrase in found.items():
                results.setdefault(name, []).append(gold.is_right(phrase) if phrase else None)
    print_table(
        ["GUM's pronouns", "Count", "Resolved", "Of those, right"],
        (
            [name, len(own), share(resolved, len(own)), share(own.count(True), resolved)]
            for name, own in sorted(results.items())
            for resolved in [len(own) - own.count(None)]
        ),
    )
