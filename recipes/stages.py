"""The stages of training. The first learns senses, and labels the news for the others."""

from collections import Counter
from collections.abc import Iterable

from recipes.inventory import MAVEN
from recipes.kinds import generated_kinds
from recipes.losses import has_reading, reader_alone
from recipes.news import Corrections, View, read_news, views
from recipes.sentences import Sentence
from recipes.setup import Setup

SENSES, NEWS, LAST, KINDS, READER = "senses", "news", "last", "kinds", "reader"
PASSES = {
    SENSES: {
        "maven": 1.5, "inferred": 1, "full-text": 2, "exemplars": 0.8, "ewt": 2, "propbank": 2,
        "uds": 1.5, "generated": 0.5, "facts": 1,
    },
    NEWS: {
        "maven": 4, "inferred": 3, "full-text": 8, "exemplars": 0.7, "built-in exemplars": 2.5,
        "ewt": 3, "propbank": 2.5, "uds": 5, "generated": 1.5, "facts": 2,
        "news": 1.1, "settled news": 2, "judged news": 6,
    },
    LAST: {
        "maven": 3, "inferred": 1.5, "full-text": 1.5, "exemplars": 0.05, "built-in exemplars": 0.2,
        "ewt": 0.3, "propbank": 0.2, "uds": 0.7, "generated": 0.2, "facts": 0.3,
        "news": 0.08, "settled news": 0.4, "judged news": 1, "borrowed": 2, "kinds": 2,
    },
    KINDS: {
        "maven": 0.35, "inferred": 0.1, "full-text": 0.4, "ewt": 0.05, "uds": 0.1, "news": 0.01,
        "settled news": 0.1, "judged news": 1, "borrowed": 0.3, "kinds": 1,
    },
    READER: {
        "full-text": 12, "built-in exemplars": 2.5, "exemplars": 0.3, "ewt": 2, "propbank": 0.5,
        "uds": 4, "generated": 1, "facts": 1.5, "borrowed": 2, "kinds": 2, "read news": 0.25,
    },
}  # fmt: skip
TITLES = {
    "maven": "maven/train",
    "inferred": "maven/train-inferred (positions model-labelled)",
    "full-text": "framenet/train",
    "exemplars": "framenet/exemplars, a sample",
    "ewt": "propbank-ewt/train",
    "propbank": "propbank-frames/examples",
    "uds": "factuality/train",
    "generated": "generated sentences for `happened` (model-labelled)",
    "facts": "maven/train without words of doubt (labelled as facts by rule)",
    "news": "wikipedia-current-events, four days in five (model-labelled)",
    "kinds": "generated sentences for some types and roles (model-labelled)",
}
"""The sets, as the model's card names them."""
Viewed = Iterable[tuple[Sentence, list[View]]]


def train(setup: Setup) -> None:
    """Leave the finished weights in `setup.learner`."""
    if not setup.trained(SENSES):
        setup.train(SENSES, PASSES[SENSES], rounds=2)
    corrections = Corrections(setup.inventory)
    news = read_news(setup.labels, corrections.verdicts)
    items = {id(sentence): item for item, sentence in news}
    maven, news_seen = (
        views(setup.learner, setup.inventory, part)
        for part in (setup.sets["maven"] + setup.sets["inferred"], [s for _, s in news])
    )
    relabel(setup, corrections, maven, news_seen, items)
    if not setup.trained(NEWS):
        setup.train(NEWS, PASSES[NEWS], rounds=8)
    if not setup.trained(LAST):
        setup.train(LAST, PASSES[LAST], rounds=3, pace=0.45)
    if not setup.trained(KINDS):
        # On MAVEN's dev split the blend adds 0.3 to F1, but it weakens what was learned last.
        setup.blend(SENSES, 0.2)
        setup.train(KINDS, PASSES[KINDS], rounds=1, pace=0.06)
    setup.blend(LAST, 0.3)
    setup.blend(SENSES, 0.1)
    if not setup.trained(READER):
        setup.train(READER, PASSES[READER], rounds=6, terms=reader_alone)


def relabel(
    setup: Setup, corrections: Corrections, maven: Viewed, news: Viewed, items: dict[int, str]
) -> None:
    """Add the later stages' targets and sets. `items` has each news sentence's item, by `id`."""
    sets = setup.sets
    in_maven: Counter[str] = Counter()
    for sentence, seen in maven:
        in_maven.update(sentence.words)
        corrections.maven(sentence, seen)
    for name in ("full-text", "exemplars", "ewt", "propbank"):
        for sentence in sets[name]:
            corrections.labelled(sentence, in_maven)
    built_in = setup.inventory.ranges[MAVEN]
    sets["built-in exemplars"] = [
        s for s in sets["exemplars"] if any(p.type in built_in for p in s.predicates)
    ]
    sets["borrowed"] = list(setup.labels.borrowed(sets["exemplars"] + sets["full-text"]))
    sets["kinds"] = list(generated_kinds(setup.labels))
    sets |= {"news": [], "settled news": [], "judged news": []}
    for sentence, seen in news:
        sets["news"].append(sentence)
        if corrections.news(sentence, seen, item := items[id(sentence)]):
            sets["judged news" if item in corrections.verdicts else "settled news"].append(sentence)
    sets["read news"] = [s for s in sets["news"] if any(map(has_reading, s.predicates))]
