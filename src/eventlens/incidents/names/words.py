"""The small closed classes of words that the rules for names need."""

from eventlens.incidents.lexicon import usage


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


PRONOUNS = {
    word: kind
    for kind, words in enumerate(
        (
            "he him his himself",
            "she her hers herself",
            "it its itself",
            "they them their themselves",
        )
    )
    for word in words.split()
}
"""Those of the third person, each with its kind."""
HE, SHE, IT, THEY = range(4)
POSSESSIVES = listed("his her its their our my your")
DETERMINERS = POSSESSIVES | listed(
    "the a an this these those that some many several all both each every any another other no"
)
EMPTY = listed(
    """i me my we us our you your who whom whose which what that this these those there one ones
    others other another both all some many several most each any anyone someone something anything
    everyone everything nothing none nobody no such more few"""
)
"""Words that name nobody by themselves."""
AUXILIARIES = listed(
    "am is are was were be been being has have had do does did will would can could may might "
    "must shall should"
)
SPEECH = listed(
    "said says told added wrote stated noted explained announced reported claimed asked"
)
MALE = listed("mr sir lord king prince father brother son husband man boy uncle pope sheikh")
FEMALE = listed("mrs ms miss lady queen princess mother sister daughter wife woman girl aunt")
TITLES = listed(
    """dr prof professor president minister governor gov senator sen rep mayor judge justice
        general gen colonel col major maj captain capt lieutenant lt sergeant sgt commander officer
        chief secretary director chairman leader spokesman spokeswoman ambassador archbishop bishop
        monsignor msgr reverend rev attorney deputy candidate chancellor premier coach"""
) | listed("mr mrs ms miss sir lord lady king queen prince princess father sister pope sheikh")
ARMED = listed(
    """guerrilla guerrillas rebel rebels militant militants gunman gunmen terrorist terrorists
    commando commandos commandoes insurgent insurgents attacker attackers assailant assailants
    kidnappers murderers assassins hitmen extremists subversives paramilitaries bombers jihadists
    bandits narcoterrorists killers"""
)
WEAPONS = listed(
    """shot shots round rounds bullet bullets bomb bombs rocket rockets missile missiles grenade
    grenades explosive explosives dynamite charge charges device devices mortars shells fire weapons
    gun guns rifles vest casualties damage mortar ied ieds"""
)
_PLURALS = listed("people police men women children personnel staff media troops youth cattle")


def is_plural(word: str) -> bool:
    """Of a noun in lower case."""
    if word in _PLURALS or (word.endswith("men") and word != "yemen"):
        return True
    return (
        word.endswith("s") and not word.endswith(("ss", "us", "is")) and usage(word).plural > 0.25
    )
