"""The two stages of training. The first learns senses, and labels the news for the second."""

from collections import Counter
from collections.abc import Iterable

from recipes.inventory import MAVEN
from recipes.news import Corrections, View, read_news, views
from recipes.sentences import Sentence
from recipes.setup import Setup

SENSES, NEWS = "senses", "news"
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


def relabel(
    setup: Setup, corrections: Corrections, maven: Viewed, news: Viewed, items: dict[int, str]
) -> None:
    """Add the second stage's targets and sets. `items` has each news sentence's item, by `id`."""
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
    sets |= {"news": [], "settled news": [], "judged news": []}
    for sentence, seen in news:
        sets["news"].append(sentence)
        if corrections.news(sentence, seen, item := items[id(sentence)]):
            sets["judged news" if item in corrections.verdicts else "settled news"].append(sentence)
