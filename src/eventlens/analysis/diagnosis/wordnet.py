"""How specific a type's triggers are, by WordNet (SaliencyED, section 7), if NLTK has it."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean


def depths(triggers: Mapping[str, Counter[str]]) -> dict[str, float] | None:
    """For each type, the mean count of hypernyms above its triggers' first senses.

    None without WordNet. Triggers that it lacks are not counted.
    """
    try:
        from nltk.corpus import wordnet

        wordnet.ensure_loaded()
    except ImportError, LookupError:
        return None
    means = {}
    for name, counts in triggers.items():
        senses = {words: wordnet.synsets("_".join(words.split())) for words in counts}
        if known := {words: synsets[0].min_depth() for words, synsets in senses.items() if synsets}:
            means[name] = fmean(known.values(), [counts[words] for words in known])
    return means
