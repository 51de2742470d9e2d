"""A temporary SQLite database of reports. It stays in memory while it is small."""

import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest

import msgspec

from eventlens.incidents.kinds import kind_of
from eventlens.incidents.reports.report import Profile, Report

_CACHE_KILOBYTES = 64_000
_KEYS, _NEIGHBOURS = 10, 10
_LAYOUT = f"""
    PRAGMA cache_size = -{_CACHE_KILOBYTES}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE reports (number INTEGER PRIMARY KEY, key, day, content);
    CREATE TABLE profiles (number INTEGER PRIMARY KEY, content);
    CREATE TABLE terms (term, report);
    CREATE TABLE links (score, first, second);
    CREATE TABLE rows (position, content);
"""
# Reports with a term are lined up by day, and each is paired with the next few. So the work grows
# with the number of reports, and not with its square.
_PAIRS = """
    CREATE TABLE ranks (number INTEGER PRIMARY KEY, rank);
    INSERT INTO ranks SELECT number, row_number() OVER (ORDER BY day, key) FROM reports;
    CREATE TABLE lined (place INTEGER PRIMARY KEY, term, rank);
    INSERT INTO lined (term, rank)
        SELECT term, rank FROM terms JOIN ranks ON number = report ORDER BY term, rank;
    CREATE TABLE ranked (rank INTEGER PRIMARY KEY, number);
    INSERT INTO ranked SELECT rank, number FROM ranks ORDER BY rank;
    DROP TABLE terms;
"""
_PLAUSIBLE = f"""
    SELECT a.rank, b.rank FROM lined a CROSS JOIN lined b
    ON b.place BETWEEN a.place + 1 AND a.place + {_NEIGHBOURS} AND b.term = a.term
    GROUP BY 1, 2 HAVING count(*) > 1
"""
_ONE_FAMILY = ("violence", "harm", "hazards", "unrest")
_PROFILES, _REPORTS = msgspec.msgpack.Decoder(Profile), msgspec.msgpack.Decoder(Report)


class Store:
    """Once `plausible_pairs` is called, a report goes by its rank: by day, then by key."""

    def __init__(self) -> None:
        # A database without a name is a private file that the system removes, even after a kill.
        self.database = sqlite3.connect("", check_same_thread=False)
        self.database.executescript(_LAYOUT)
        self.size = 0
        self.profile = lru_cache(20_000)(self._profile)

    def add(self, report: Report) -> None:
        self.size += 1
        profile, run, encode = report.profile, self.database.execute, msgspec.msgpack.encode
        day = profile.period.last if profile.period and profile.period.days < 8 else profile.day
        key = f"{report.key}{report.source.document}"
        run("INSERT INTO reports VALUES (?, ?, ?, ?)", [self.size, key, str(day), encode(report)])
        run("INSERT INTO profiles VALUES (?, ?)", [self.size, encode(profile)])
        self.database.executemany(
            "INSERT INTO terms VALUES (?, ?)", ((t, self.size) for t in _keys(profile))
        )

    def plausible_pairs(self) -> Iterator[tuple[int, int]]:
        """Those that share two terms, in order."""
        self.database.executescript(_PAIRS)
        return self.database.execute(_PLAUSIBLE)

    def report(self, rank: int) -> Report:
        return _REPORTS.decode(self._content("reports", rank))

    def _profile(self, rank: int) -> Profile:
        return _PROFILES.decode(self._content("profiles", rank))

    def _content(self, table: str, rank: int) -> bytes:
        query = f"SELECT content FROM ranked JOIN {table} USING (number) WHERE rank = ?"
        return bytes(self.database.execute(query, [rank]).fetchone()[0])


def _keys(profile: Profile) -> set[str]:
    """The most telling words of its sentences and its document, with the family of its types."""
    weights = {term: weight + profile.topic.get(term, 0) for term, weight in profile.words.items()}
    terms = nlargest(_KEYS, (profile.topic | weights).items(), key=lambda pair: pair[::-1])
    families = sorted({"harm" if kind_of(name) in _ONE_FAMILY else name for name in profile.types})
    if any(kind_of(name) == "minor" for name in profile.types):  # Such types are easily confused.
        families += sorted(profile.stems)
    return {f"{family} {term}" for family in families[:3] for term, _ in terms}
