"""Rows and cells against MUC-4's templates of terrorist incidents."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import eventlens
from benchmarks.common import print_table, share
from eventlens import Incident
from recipes.inventory import records

VIOLENT = {
    None: [
        "Attack",
        "Killing",
        "Kidnapping",
        "Use_firearm",
        "Terrorism",
        "Bodily_harm",
        "Destroying",
    ],
    "conflict": ["Armed_attack", "Bombing", "Air_strike", "Killing", "Injury", "Abduction"],
}
"""By schema. MUC leaves out clashes between armed forces."""
_ROLES = {
    "victim": ("hum_name", "hum_description"),
    "perpetrator": ("perp_individual", "perp_organization"),
    "target": ("hum_name", "hum_description", "phys_id"),
}
_SLACK = 6  # Words that a cell may have beyond a gold string.


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.upper()) if word not in ("THE", "A", "AN")]


def is_match(cell: str, strings: Sequence[str]) -> bool:
    """Whether the cell holds one of the strings and little more, or is the end of one."""
    own = _words(cell)
    for gold in map(_words, strings):
        holds = f" {' '.join(gold)} " in f" {' '.join(own)} " and len(own) <= len(gold) + _SLACK
        if holds or (own and own == gold[-len(own) :]):
            return True
    return False


def _strings(template: dict[str, Any], slot: str) -> list[str]:
    return [
        s
        for filler in template["fillers"]
        if filler["role"] in _ROLES[slot]
        for s in filler["strings"]
    ]


def judged(template: dict[str, Any], row: Incident | None) -> dict[str, str]:
    """For each cell that the template fills: right, wrong or empty."""

    def verdict(cells: Sequence[str], strings: Sequence[str]) -> str:
        return (
            "right"
            if any(is_match(cell, strings) for cell in cells)
            else "wrong"
            if cells
            else "empty"
        )

    verdicts = {}
    if day := template.get("date"):
        date = row and row.date
        verdicts["day"] = (
            "right" if date == day else "empty" if not date or day.startswith(date) else "wrong"
        )
    if victims := _strings(template, "victim"):
        verdicts["victim"] = verdict(row.target if row else (), victims)
    if perpetrators := _strings(template, "perpetrator"):
        verdicts["perpetrator"] = verdict(row.actor if row else (), perpetrators)
    return verdicts


def aligned(templates: Sequence[dict[str, Any]], rows: Sequence[Incident]) -> list[Incident | None]:
    """Each template's row, the best pairs first. No row serves two templates."""

    def fit(template: dict[str, Any], row: Incident) -> float:
        has_target = any(is_match(cell, _strings(template, "target")) for cell in row.target)
        right = list(judged(template, row).values()).count("right")
        return right + has_target + len(row.mentions) / 100

    pairs = sorted(
        (-fit(t, row), n, m) for n, t in enumerate(templates) for m, row in enumerate(rows)
    )
    chosen: dict[int, int] = {}
    for _, template, row in pairs:
        if template not in chosen and row not in chosen.values():
            chosen[template] = row
    return [rows[chosen[n]] if n in chosen else None for n in range(len(templates))]


def rows_by_article(articles: Sequence[dict[str, Any]], schema: str | None) -> list[list[Incident]]:
    """Each article is read by itself, as MUC's annotators did."""
    detector = eventlens.load(schema=schema)
    return [
        list(detector.incidents([document], type=VIOLENT[schema], stored=True))
        for document in detector.pipe(articles)
    ]


def report(data: Path, split: str) -> None:
    articles = list(records(data / f"muc4/{split}.jsonl.gz"))
    sizes, cells = [], []
    for schema in VIOLENT:
        name, results = (
            f"`{schema}`" if schema else "Built-in types",
            rows_by_article(articles, schema),
        )
        counts = [
            (len(a["templates"]), len(rows)) for a, rows in zip(articles, results, strict=True)
        ]
        tally = Counter(
            pair
            for article, rows in zip(articles, results, strict=True)
            for template, row in zip(
                article["templates"], aligned(article["templates"], rows), strict=True
            )
            for pair in judged(template, row).items()
        )
        medians = [
            median(n for gold, n in counts if low <= gold <= high)
            for low, high in ((0, 0), (1, 1), (3, 99))
        ]
        sizes.append([name, sum(n for _, n in counts), *(f"{m:g}" for m in medians)])
        cells.append([name, *(_cell(tally, slot) for slot in ("day", "victim", "perpetrator"))])
    days = Counter(
        ("day", "right" if t["date"] == a.get("date") else "wrong")
        for a in articles
        for t in a["templates"]
        if t.get("date")
    )
    cells.append(["The document's date", _cell(days, "day"), "", ""])
    incidents = sum(len(article["templates"]) for article in articles)
    print_table(
        [
            f"MUC-4, {incidents} incidents",
            "Rows",
            "Median for an article of none",
            "Of one",
            "Of three or more",
        ],
        sizes,
    )
    print_table(["Right; wrong", "Day", "Victim", "Perpetrator"], cells)


def _cell(tally: Counter[tuple[str, str]], slot: str) -> str:
    total = sum(count for (name, _), count in tally.items() if name == slot)
    return f"{share(tally[slot, 'right'], total)}; {share(tally[slot, 'wrong'], total)} of {total}"
