"""Whole numbers, in digits or in words."""

import re
from functools import lru_cache

from text_to_num import text2num

_SMALL = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|"
    "eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_SCALE = f"(?:{'|'.join(_SCALES)})"
_DIGITS = r"\d{1,3}(?:[, ]\d{3}){1,3}(?!\d)|\d{1,12}(?:\.\d{1,3}(?= (?:mi|bi|thou)))?"
_WORDS = (
    rf"(?:{_SMALL}|an?(?= {_SCALE}))(?:[- ](?:{_SMALL}|{_SCALE}(?: and (?:{_SMALL}))?)\b){{0,8}}"
)
NUMBER = rf"(?:(?:{_DIGITS})(?: {_SCALE})?|{_WORDS})\b"
"""A pattern for text in lower case."""


@lru_cache(10_000)
def value_of(number: str) -> int | None:
    """Of what `NUMBER` matched. "two three" has none."""
    number, scale = re.sub(r"^an?\b", "one", number), 1
    rest, _, last = number.rpartition(" ")
    if last == "dozen" or (last in _SCALES and number[0].isdigit()):
        number, scale = rest, _SCALES[last]
    if number[0].isdigit():
        return round(float(re.sub("[, ]", "", number)) * scale)
    try:
        return int(text2num(number, "en")) * scale
    except ValueError:
        return None
