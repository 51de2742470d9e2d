"""Scores `incidents` and its parts: `python -m benchmarks.incidents DATA`."""

import logging

from benchmarks.common import parser
from benchmarks.incidents import coreference, cost, dates, muc, places, pronouns, stories

PARTS = {
    "muc": muc.report,
    "coreference": coreference.report,
    "stories": stories.report,
    "dates": dates.report,
    "places": places.report,
    "pronouns": pronouns.report,
    "cost": cost.report,
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = arguments.parse_args()
    logging.getLogger("eventlens").setLevel(logging.ERROR)
    for name in options.only:
        PARTS[name](options.data, options.split)


if __name__ == "__main__":
    main()
