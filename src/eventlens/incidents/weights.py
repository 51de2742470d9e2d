"""The few weights that rank antecedents and link reports. `recipes.incidents` fits them."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from eventlens.text.windows import Floats

FILE = Path(__file__).with_name("weights.json")


@cache
def fitted(name: str) -> Floats:
    return np.array(json.loads(FILE.read_bytes())[name], np.float32)
