"""One name for each participant across a corpus."""

from collections import Counter, defaultdict

from rapidfuzz import fuzz, process

from eventlens.incidents.lexicon import is_common, usage
from eventlens.incidents.names.aliases import name_key

_ALIKE = 92  # Per cent, for two spellings of one name.
_SHORTEST = 10  # Letters. In a shorter name, one letter makes another name.
_RIVALS = 30  # The commonest names that a spelling is compared with, of those that begin alike.


class CorpusNames:
    """Counts names as they come. Then it is called with a name, and gives the corpus's own."""

    def __init__(self) -> None:
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self._meanings: dict[str, Counter[str]] = defaultdict(Counter)
        self._leads_to: dict[str, tuple[str, str]] | None = None

    def add(self, name: str) -> None:
        self._spellings[name_key(name)][name] += 1

    def define(self, acronym: str, name: str) -> None:
        self.add(name)
        self._meanings[acronym][name_key(name)] += 1

    def __call__(self, name: str) -> tuple[str, str] | None:
        """The name and the rule that led to it. None if it is no name of the corpus."""
        if self._leads_to is None:
            self._leads_to = self._linked()
        key, rule = name_key(name), "spelling"
        for _ in range(3):
            key, rule = self._leads_to.get(key, (key, rule))
        if not (spellings := self._spellings.get(key)):
            return None
        return max(spellings, key=lambda s: (not s.isupper(), spellings[s], len(s), s)), rule

    def _linked(self) -> dict[str, tuple[str, str]]:
        links = self._spelled_alike()
        longer = defaultdict(set)
        for key in self._spellings.keys() - links.keys():
            words = key.split()
            if (
                len(words) in (3, 4)
                and usage(words[0]).person > 0.3
                and not any(map(is_common, words[1:]))
            ):
                longer[f"{words[0]} {words[1]}"].add(key)
                longer[f"{words[0]} {words[-1]}"].add(key)
        links |= {
            short: (min(full), "short form") for short, full in longer.items() if len(full) == 1
        }
        for acronym, meanings in self._meanings.items():
            best = max(meanings, key=lambda key: (meanings[key], key))
            # Translations of one name share most of their words.
            alike = [key for key in meanings if fuzz.token_set_ratio(key, best) > 75]
            links |= {key: (best, "acronym") for key in alike if key != best}
            links.pop(best, None)
            if sum(meanings[key] for key in alike) >= 0.8 * meanings.total():
                links[acronym] = best, "acronym"
        return links

    def _spelled_alike(self) -> dict[str, tuple[str, str]]:
        kept: dict[tuple[str, int], list[str]] = defaultdict(list)
        links = {}
        for key in sorted(self._spellings, key=lambda key: (-self._spellings[key].total(), key)):
            if len(key) < _SHORTEST or any(map(str.isdigit, key)):
                continue
            rivals = kept[key[:3], key.count(" ")]
            match = process.extractOne(key, rivals, scorer=fuzz.ratio, score_cutoff=_ALIKE)
            # Where both have a word that is known, as Martin and Martina are, they are two.
            differing = set(key.split()) ^ set(match[0].split()) if match else ()
            if match and any(usage(word).rarity > 0.85 for word in differing):
                links[key] = match[0], "spelling"
            elif len(rivals) < _RIVALS:
                rivals.append(key)
        return links
