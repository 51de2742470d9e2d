"""What explanations say on news: `python -m benchmarks.reasons DATA`.

Neither the model nor its explainers were given ECB+ or Wikinews.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch

import eventlens
from benchmarks.common import CHECKS, machine, parser, print_table, seconds
from eventlens import Detector, Document, Event
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE
from eventlens.networks.weights import load_network
from eventlens.pipeline.runner import Pipeline
from eventlens.records import is_fact
from eventlens.tae.paths import MOST_NEURONS, NOISE
from eventlens.tae.source import Neurons
from eventlens.text.phrases import is_content, is_filler
from eventlens.text.windows import WORD

_Rows = Iterator[tuple[str, str]]


def _share(values: Sequence[bool]) -> str:
    return f"{fmean(values):.1%} of {len(values):,}"


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def tae(detector: Detector, documents: Sequence[Document]) -> _Rows:
    events = [e for d in detector.explain_all(documents, method="tae") for e in d.events]
    pairs = [(e, s) for e in events if e.explanation and (s := e.explanation.structure)]
    paths = [path for _, structure in pairs for path in structure.support]
    with_arguments = [structure for event, structure in pairs if event.arguments]
    yield (
        "Events with arguments, of which one supports",
        _share([bool(s.support) for s in with_arguments]),
    )
    yield "Neurons in a path, median", f"{median(len(path.neurons) for path in paths):g}"
    yield (
        "Paths with a neuron that stands for the role",
        _share([any(n.kind == "role" for n in p.neurons) for p in paths]),
    )
    yield (
        "Own type among the candidates",
        _share([e.type in [c.type for c in s.candidates] for e, s in pairs]),
    )
    holds = [
        s.score >= 0.8 * (e.score or 0) - 1e-4 and 4 * len(s.neurons) <= s.of for e, s in pairs
    ]
    yield "0.8 of the score held by a quarter of the neurons", _share(holds)
    yield "Neurons kept, median", f"{median(len(s.neurons) for _, s in pairs):g}"
    for least in (NOISE, 0.1):
        restored = median(path.restored or 0 for path in paths if path.weight >= least)
        yield f"Restored by its path, median, of effects from {least}", f"{restored:.0%}"
    jobs = detector.pipe, partial(detector.explain_all, method="tae")
    turns = [[seconds(lambda job=job: list(job(documents))) for job in jobs] for _ in range(3)]  # type: ignore[misc]
    yield "Time, beside `detect`", f"{median(ours / plain for plain, ours in turns):.1f} times"


def controls(model: str | None, documents: Sequence[Document]) -> _Rows:
    """Random neurons in a path's place, and what int8 does to an argument's effect."""
    folder = ModelFolder(model)
    pipeline, head, tagger = Pipeline(folder), Neurons(folder).head, load_network(folder).tagger
    choose, restored, errors = np.random.default_rng(0), [], []
    for document in eventlens.load(model).pipe(documents):
        for window in pipeline.windows(document):
            for event in (e for e in document.events if e.start in window.starts):
                words, label = (
                    window.words_in(event.start, event.end),
                    pipeline.type_index[event.type] + FIRST_TYPE,
                )
                for argument in event.arguments:
                    hidden = window.mask_of(window.words_in(argument.start, argument.end))
                    visible = np.stack([np.ones_like(hidden), ~hidden | window.mask_of(words)])
                    whole, without = vectors = pipeline.vectors(window, visible, words[:1])[:, 0]
                    before, after = head(vectors)[:, label]
                    ids = torch.from_numpy(window.masked(visible, folder.config.mask_id))
                    with torch.no_grad():
                        rows = torch.full((2, 1), window.firsts[words.start])
                        exact = head(tagger.encode(ids, rows)[:, 0].numpy())[:, label]
                    errors.append(abs(before - after - (exact[0] - exact[1])))
                    if before - after >= NOISE:
                        neurons = choose.permutation(len(whole)) < MOST_NEURONS
                        patched = head(np.where(neurons, whole, without))[label]
                        restored.append((patched - after) / (before - after))
    yield "Restored by ten random neurons, median", f"{median(restored):.0%}"
    yield f"Effects that int8 moves by under {NOISE}", _share([error < NOISE for error in errors])


def phrases(detector: Detector, documents: Sequence[Document]) -> _Rows:
    reasons = [
        e.explanation for d in detector.explain_all(documents) for e in d.events if e.explanation
    ]
    flips = [_words(" ".join(s.text for s in r.flip.hidden)) for r in reasons if r.flip]
    yield "Events with a flip", _share([reason.flip is not None for reason in reasons])
    yield "Flips of only articles and punctuation", _share([all(map(is_filler, f)) for f in flips])
    for name, units in (
        ("word", [r.words for r in reasons]),
        ("phrase", [r.phrases for r in reasons]),
    ):
        tops = [_words(max(own, key=lambda unit: unit.weight).text) for own in units if own]
        yield (
            f"The top {name} has no content word",
            _share([not any(map(is_content, t)) for t in tops]),
        )
    yield "Roles with a cue", _share([bool(role.cues) for r in reasons for role in r.roles])


def cues(detector: Detector, data: Path, split: str) -> _Rows:
    texts = {d.id: d.text for d in eventlens.read(data / "wikinews/train.jsonl.gz")}
    right: dict[str, list[bool]] = defaultdict(list)
    for line in (CHECKS / f"cues-{split}.jsonl").read_text("utf-8").splitlines():
        label = json.loads(line)
        [event] = detector.explain(texts[label["document"]], at=tuple(label["trigger"])).events
        found = _first_cue_overlaps(event, *label["cue"])
        right["all"].append(found)
        right[label["kind"]].append(found)
        if event.happened is not None and not is_fact(event.happened):
            right["those that the model takes for no fact"].append(found)
    for kind, values in right.items():
        yield f"The cue is the first reason for `happened`: {kind}", _share(values)


def _first_cue_overlaps(event: Event, start: int, end: int) -> bool:
    reason = event.explanation.happened if event.explanation else None
    return any(cue.start < end and start < cue.end for cue in (reason.cues[:1] if reason else ()))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    options = arguments.parse_args()
    documents = list(eventlens.read(options.data / f"ecbplus/{options.split}.jsonl.gz"))
    detector, sample = eventlens.load(options.model), random.Random(0).sample(documents, 30)
    print(machine())
    print_table(["TAE", ""], [*tae(detector, documents), *controls(options.model, sample)])
    print_table(["Phrases, in 30 articles", ""], phrases(detector, sample))
    print_table(["Wikinews", ""], cues(detector, options.data, options.split))


if __name__ == "__main__":
    main()
