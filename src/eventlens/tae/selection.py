"""TAE's support stage: the fewest neurons found that hold an event's score."""

import numpy as np

from eventlens.tae.neurons import NeuronSubject, product
from eventlens.text.windows import Bools, Ints

_AT_ONCE = 0.25  # The share of neurons whose prefixes are scored in one step.


def holding(subject: NeuronSubject, gates: Bools, share: float) -> tuple[Ints, int]:
    """An order of all neurons, and how many from its start give `share` of the score alone.

    Those with open `gates` come first, and are always kept. The others go by what they add against
    the rivals that a small selection meets, of which the strongest is usually "no event".
    """
    head, vector, label = subject
    change, whole, slopes = vector - head.mean, head(vector), head.slopes(vector)

    def order_against(probabilities: np.ndarray) -> Ints:
        rivals = probabilities.copy()
        rivals[label] = 0
        gains = (slopes[label] - product(rivals, slopes) / (rivals.sum() + 1e-30)) * change
        return np.argsort(-gains - gates * (1 + np.ptp(gains)))

    first = order_against(whole + head.at_mean)[: len(vector) // 5]
    order = order_against(head.given(product(change[first], head.by_neuron[first])))
    step, reached, kept = max(1, int(_AT_ONCE * len(order))), np.float32(0), int(gates.sum())
    for start in range(0, len(order), step):
        part = order[start : start + step]
        changes = reached + np.cumsum(head.by_neuron[part] * change[part, None], 0)
        enough = head.given(changes)[:, label] >= share * whole[label]
        enough[: max(0, kept - 1 - start)] = False
        if enough.any():
            return order, start + 1 + int(enough.argmax())
        reached = changes[-1]
    return order, len(order)
