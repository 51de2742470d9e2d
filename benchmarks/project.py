"""Teaching and speed in a project: `python -m benchmarks.project DATA`.

CASIE's labels stand in for the person. The project holds training articles, and the schema that
it exports is scored on others.
"""

import json
import random
import shutil
import tempfile
import time
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from statistics import fmean, median

import httpx
import psutil
from playwright.sync_api import sync_playwright

import eventlens
from benchmarks.common import machine, megabytes, parser, print_table, seconds, serving
from benchmarks.schemas import DRAWS, Corpus
from eventlens.project import steps
from eventlens.project.export import taught_schema
from eventlens.project.questions import standing
from eventlens.project.workspace import Workspace
from eventlens.schemas.schema import parse_schema
from recipes.inventory import records

_POOL, _ARTICLES, _STEPS = 250, 5000, 40
_WAYS = {"Asked by the project": (20, 80), "Drawn at random from what is reported": (20,)}
_CORPORA = "muc4", "ecbplus", "casie", "lgl", "wikinews", "wikievents", "gum"
# The time from an input to the page that shows its effect.
_FILTER = """async ([name, value]) => {
    const [control, start] = [element("filters").elements[name], performance.now()];
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return (performance.now() - start) / 1000;
}"""


def taught(corpus: Corpus, project: Path, *, sampled: bool, marks: tuple[int, ...]) -> list[float]:
    """F1 after so many verdicts a type."""
    gold, scores = {str(n): d for n, d in enumerate(corpus.train[:_POOL])}, []
    with closing(Workspace(project)) as workspace:
        for turn in range(1, max(marks) + 1):
            for name in workspace.types.names:
                if question := standing(workspace, name, sampled=sampled).question:
                    at = question.selection
                    over = (
                        e for e in gold[at.document].events if e.start < at.end and at.start < e.end
                    )
                    workspace.take(steps.Answer(at, name, any(e.type == name for e in over)))
            if turn in marks:
                detector = eventlens.load(
                    schema=parse_schema(taught_schema(workspace.ledger), "taught")
                )
                scores.append(corpus.triggers(detector.pipe(corpus.gold, arguments=False)))
    return scores


def report_teaching(data: Path, split: str, folder: Path) -> None:
    corpus, scores = Corpus(data, "casie", split), dict[str, list[float]]()
    for seed in range(DRAWS):
        with closing(
            Workspace(start := folder / f"{seed}", schema=corpus.schema(seed))
        ) as workspace:
            workspace.add(
                eventlens.Document(d.text, str(n)) for n, d in enumerate(corpus.train[:_POOL])
            )
            workspace.start()
            workspace.background.wait()
        found = eventlens.load(schema=corpus.schema(seed)).pipe(corpus.gold, arguments=False)
        scores.setdefault("Ten examples alone", []).append(corpus.triggers(found))
        for way, marks in _WAYS.items():
            shutil.copy(start, copy := folder / "copy")
            for mark, f1 in zip(
                marks, taught(corpus, copy, sampled="random" in way, marks=marks), strict=True
            ):
                scores.setdefault(f"{way}, {mark} a type", []).append(f1)
    print_table(
        [f"Verdicts; CASIE's {split} split", "F1 by overlap", "Range of three draws"],
        (
            [name, f"{fmean(own):.1f}", f"{min(own):.1f} to {max(own):.1f}"]
            for name, own in scores.items()
        ),
    )


def report_speed(data: Path, folder: Path) -> None:
    """The corpora have about 4,800 articles, so the first are used twice, under other names."""
    files = sorted(
        file
        for name in _CORPORA
        for file in (data / name).glob("*.gz")
        if file.name != "types.jsonl.gz"
    )
    articles = islice(chain.from_iterable(map(records, files * 2)), _ARTICLES)
    lines = (
        json.dumps({"id": n, "text": a["text"], "date": a.get("date")})
        for n, a in enumerate(articles)
    )
    content, times = "\n".join(lines), dict[str, list[float]]()
    with serving("--project", str(file := folder / "large"), "--schema", "conflict") as (
        url,
        process,
    ):
        client = httpx.Client(base_url=f"{url}project/", trust_env=False, timeout=600)

        def fill() -> None:
            client.post(
                "documents", params={"name": "all.jsonl"}, content=content
            ).raise_for_status()
            while client.get("status").json()["is_busy"]:
                time.sleep(0.5)

        times["Adding and reading the articles"] = [seconds(fill)]
        rows, draw = client.get("rows").json()["changed"], random.Random(0)
        for _ in range(_STEPS):
            name = draw.choice(["Armed_attack", "Bombing", "Protest"])
            at = client.post("question", json={"type": name}).json()["question"]["selection"]
            started = time.perf_counter()
            step = {"step": "answer", "selection": at, "type": name, "holds": draw.random() < 0.5}
            client.post("steps", json=step).raise_for_status()
            client.post("question", json={"type": name}).raise_for_status()
            times.setdefault("From a verdict to the next question", []).append(
                time.perf_counter() - started
            )
            time.sleep(
                draw.random() * 1.5
            )  # So that some find the work in the background under way.
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            times["Opening the page"] = [
                seconds(lambda: (page.goto(url), page.wait_for_selector("#table td")))
            ]
            filters = [
                ("search", "bomb police"),
                ("type", "Killing"),
                ("place", "san"),
                ("who", "army"),
                ("from", "1990-01-01"),
                ("review", "accepted"),
            ]
            times["A filter or a search, in Chromium"] = [
                page.evaluate(_FILTER, [name, own])
                for name, value in filters * 3
                for own in (value, "")
            ]
        memory = megabytes(psutil.Process(process.pid))
    print(
        f"\n{machine()}\n{len(rows):,} rows; the file has {file.stat().st_size / 1e6:.0f} MB, the "
        f"server {memory:.0f} MB"
    )
    print_table(
        [f"Seconds, with {_ARTICLES:,} articles", "Median", "Most"],
        ([name, f"{median(own):.2f}", f"{max(own):.2f}"] for name, own in times.items()),
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--only", choices=["teaching", "speed"])
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "speed":
            report_teaching(options.data, options.split, Path(folder))
        if options.only != "teaching":
            report_speed(options.data, Path(folder))


if __name__ == "__main__":
    main()
