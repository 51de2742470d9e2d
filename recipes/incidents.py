"""Fits the few weights of `incidents`: `python -m recipes.incidents DATA`."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from benchmarks.common import parser
from benchmarks.incidents.coreference import Key, given_mentions, reports_of
from benchmarks.incidents.pronouns import pronouns_of
from eventlens import Document
from eventlens.incidents.article import Article
from eventlens.incidents.merging.conflicts import may_be_one
from eventlens.incidents.merging.likeness import features
from eventlens.incidents.merging.store import Store
from eventlens.incidents.names.pronouns import Pronouns
from eventlens.incidents.weights import FILE
from eventlens.networks.padding import padded
from recipes.inventory import records

_SHARED_DECAY, _KIND_DECAY = 0.05, 0.3


def pronoun_weights(data: Path, splits: tuple[str, ...] = ("train",)) -> np.ndarray:
    """[kinds of pronoun, features]: weights that all kinds share, plus some of each one's own."""
    kinds, features, right = [], [], []
    for record in (r for split in splits for r in records(data / f"gum/{split}.jsonl.gz")):
        article = Article(record["text"])
        pronouns = Pronouns(article)
        for gold in pronouns_of(record, article):
            if choices := pronouns.choices(gold.span.start):
                answers = [gold.is_right(candidate.phrase.span) for candidate in choices[1]]
                kinds.append(choices[0])
                features.append(choices[2])
                right.append(np.array([not any(answers), *answers]))
    inputs, targets = padded(features), padded(right)
    present = padded([np.ones(len(row), bool) for row in right])
    shared, own = (torch.zeros(n, inputs.shape[2], requires_grad=True) for n in (1, 4))
    optimiser = torch.optim.LBFGS([shared, own], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = (inputs @ (shared + own)[kinds][..., None])[..., 0].masked_fill(~present, -1e4)
        total = (logits.logsumexp(1) - logits.masked_fill(~targets, -1e4).logsumexp(1)).sum()
        total = total + _SHARED_DECAY * shared.square().sum() + _KIND_DECAY * own.square().sum()
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return (shared + own).detach().numpy()


def link_weights(documents: list[Document], gold: dict[Key, str]) -> np.ndarray:
    """Logistic regression on the pairs of reports that a run would compare."""
    store = Store()
    for report in reports_of(documents, consequences=False):
        store.add(report)

    @cache
    def clusters_of(rank: int) -> Counter[str]:
        return Counter(gold[m.document, m.start] for m in store.report(rank).mentions)

    inputs, right = [], []
    for pair in store.plausible_pairs():
        one, other = map(store.profile, pair)
        if one.document != other.document and may_be_one(one, other, consequences=False):
            first, second = (clusters_of(rank).most_common(1)[0][0] for rank in pair)
            inputs.append(features(one, other))
            right.append(first == second)
    weights: np.ndarray = (
        LogisticRegression(fit_intercept=False, max_iter=1000).fit(inputs, right).coef_[0]
    )
    return weights


def main() -> None:
    data = parser(__doc__).parse_args().data
    weights = {
        "pronouns": pronoun_weights(data),
        "links": link_weights(*given_mentions(data, "train")),
    }
    rounded = {name: array.astype(float).round(3).tolist() for name, array in weights.items()}
    FILE.write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main()
