"""Each kind of cell, from the built-in model's own events."""

import pytest

from eventlens.incidents.names.corpus import CorpusNames
from eventlens.incidents.numbers import value_of


@pytest.fixture
def rows(detector):
    def of(text, **fields):
        return list(detector.incidents([{"text": text, "date": "2020-06-10", **fields}]))

    return of


@pytest.mark.parametrize(
    ("text", "name", "country", "north"),
    [
        ("Gunmen attacked a bank in Paris.", "Paris", "FR", 49),
        ("Gunmen attacked a bank in Paris, Texas.", "Paris", "US", 34),
        (
            "DALLAS (AP) -- Gunmen attacked a bank in Paris, and fled to Sulphur Springs.",
            "Paris",
            "US",
            34,
        ),
        ("GUNMEN ATTACKED A BANK IN SANTA ANA. EL SALVADOR IS IN SHOCK.", "Santa Ana", "SV", 14),
        ("LIMA (EFE) -- Gunmen attacked a bank here.", "Lima", "PE", -12),
        ("Gunmen attacked a bank in Antioquia department.", "Antioquia", "CO", 7),
        ("Gunmen attacked a bank. The incident took place in Zurich.", "Zürich", "CH", 47),
    ],
)
def test_a_place_is_the_namesake_that_fits(rows, text, name, country, north):
    [place] = {row.place for row in rows(text) if row.type == "Attack"}
    assert (place.name, place.country, round(place.latitude)) == (name, country, north)


def test_a_small_town_is_no_reason_to_choose_a_large_namesake(rows):
    [row] = rows("SAN SALVADOR (AFP) -- Rebels attacked a farm in the village of Barcelona.")
    assert (row.place.name, row.place.latitude) == ("Barcelona", None)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (
            "Gunmen killed twenty-three villagers and wounded 1,200.",
            {"killed": 23, "injured": 1200},
        ),
        ("Gunmen killed two soldiers and a civilian.", {"killed": 3}),
        ("Gunmen killed ten people, including two children.", {"killed": 10}),
        ("Rebels attacked a bus, leaving a dozen dead.", {"killed": 12}),
        ("Gunmen killed three guards. The three guards died at once.", {"killed": 3}),
        ("Police arrested 40 students.", {"arrested": 40}),
        ("Gunmen killed a 45-year-old farmer.", {"killed": 1}),
        ("Gunmen killed dozens of villagers.", {}),
    ],
)
def test_counts_come_from_digits_or_words_and_are_not_added_up(rows, text, counts):
    [row] = rows(text)
    assert (row.counts, row.disputed) == (counts, {})


def test_tolls_that_disagree_are_both_shown(rows):
    [row] = rows(
        "Rebels attacked a market, killing 12 people. The army said that 5 people were killed."
    )
    assert row.disputed == {"killed": (5, 12)}
    assert [item.text for item in row.evidence["killed"]] == ["12 people", "5 people"]


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("two hundred and five", 205),
        ("1.5 million", 1_500_000),
        ("two dozen", 24),
        ("two three", None),
    ],
)
def test_numbers(words, number):
    assert value_of(words) == number


@pytest.mark.parametrize(
    ("text", "name", "rule"),
    [
        ("Dana Orlova left the bank at noon. Gunmen killed her outside.", "Dana Orlova", "pronoun"),
        (
            "Mayor Hector Oqueli Colindres spoke at noon. Gunmen killed Oqueli later.",
            "Hector Oqueli Colindres",
            "short form",
        ),
        (
            "The Northern Liberation Front (NLF) is growing. Troops attacked the NLF.",
            "Northern Liberation Front",
            "acronym",
        ),
    ],
)
def test_a_participant_has_its_fullest_name(rows, text, name, rule):
    [row] = rows(text)
    assert (row.target, row.evidence["target"][0].rule) == ((name,), rule)


def test_whoever_claims_it_is_the_actor_and_a_weapon_is_not(rows):
    [row] = rows("A bomb destroyed a bank in Lima. The Zarate Brigade claimed responsibility.")
    assert (row.actor, row.evidence["actor"][0].rule) == (("Zarate Brigade",), "claimed")
    [row] = rows("A bomb destroyed a bank in Lima. No group claimed responsibility.")
    assert row.actor == ()


def test_one_actor_has_one_name_across_a_corpus():
    names = CorpusNames()
    names.define("nlf", "Northern Liberation Front")
    spellings = ["NLF", "NORTHERN LIBERATION FRONT", "Northern Liberaton Front"]
    for name in (*spellings, "Norvex Inc.", "Norvex", "Norvex", "Martin Garcia", "Martina Garcia"):
        names.add(name)
    assert {names(name)[0] for name in spellings} == {"Northern Liberation Front"}
    assert names("Norvex Inc.")[0] == "Norvex"
    assert names("Martina Garcia")[0] != names("Martin Garcia")[0]


def test_a_date_comes_from_a_neighbour_only_if_that_is_about_the_same_thing(rows):
    [row] = rows("Rebels attacked the port. The incident took place on Monday.")
    assert row.date == "2020-06-08"
    assert "neighbouring sentence" in row.evidence["date"][0].rule
    for text in (
        "Rebels attacked the port. The weather was fine on Monday.",
        "Rebels attacked the port, police said today.",
    ):
        [row] = rows(text)
        assert (row.date, row.place, row.reported) == (None, None, "2020-06-10")
