"""An argument's path: it drives some neurons, which choose the type. Patching checks it."""

from typing import NamedTuple

import numpy as np

from eventlens.tae.neurons import Head, product
from eventlens.text.windows import Floats, Ints

NOISE = 0.02  # Rounding to int8 can give an argument a smaller effect than this.
MOST_NEURONS, ENOUGH = 10, 0.8


class NeuronPath(NamedTuple):
    effect: float  # The score less the score with the argument hidden.
    rival: int  # The strongest other class, with the argument hidden.
    neurons: Ints
    carried: Floats  # Each of those neurons' part in the log-odds against the rival.
    restored: float  # The share of the effect that returns with those neurons put back.


def path_of(head: Head, label: int, whole: Floats, hidden: Floats) -> NeuronPath | None:
    """From the trigger's vector with and without an argument. None if that does not help.

    A neuron carries its change times its weight against the rival. The path has the fewest of the
    strongest that restore `ENOUGH` of the effect, up to `MOST_NEURONS`.
    """
    before, after = head(np.stack([whole, hidden]))
    without = after[label]
    if (effect := float(before[label] - without)) < NOISE:
        return None
    after[label] = 0
    rival, change = int(after.argmax()), whole - hidden
    slopes = head.slopes((whole + hidden) / 2)
    carried = change * (slopes[label] - slopes[rival])
    strongest = np.argsort(-carried, kind="stable")[:MOST_NEURONS]
    patches = np.cumsum(head.by_neuron[strongest] * change[strongest, None], 0)
    patched = head.given(product(hidden - head.mean, head.by_neuron) + patches)[:, label]
    restored = (patched - without) / effect
    last = int(np.minimum(restored, ENOUGH).argmax())
    neurons = strongest[: last + 1]
    return NeuronPath(effect, rival, neurons, carried[neurons], float(restored[last]))
