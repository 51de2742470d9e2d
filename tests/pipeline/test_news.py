"""Kinds of mistake that a model of Wikipedia makes in news. No sentence here is trained on."""

import pytest

from eventlens.records import is_fact


def at(detector, marked):
    """The event whose trigger begins at the asterisk, if there is one."""
    events = detector.detect(marked.replace("*", "")).events
    return next((event for event in events if event.start == marked.index("*")), None)


@pytest.mark.parametrize(
    "marked",
    [
        "Thousands of farmers *protested against the tax.",
        "Protesters *rallied against the new tax.",
        "Dockers went on *strike on Monday.",
        "Nurses *protested outside the hospital.",
        "Hundreds of students *marched against the fees.",
        "Bus drivers began a *strike over pay.",
    ],
)
def test_protests(detector, marked):
    assert at(detector, marked).type == "Protest"


@pytest.mark.parametrize(
    ("marked", "wrong"),
    [
        ("Norvex *recalled 200,000 cars.", "Statement"),
        ("They *fired me.", "Use_firearm"),
        ("The dairy *recalled its cheese.", "Statement"),
        ("The club *fired its coach on Sunday.", "Use_firearm"),
        ("The *terrorists made the drivers show their papers.", "Terrorism"),
        ("The *attackers wore masks.", "Attack"),
    ],
)
def test_another_sense_and_people(detector, marked, wrong):
    event = at(detector, marked)
    assert event is None or event.type != wrong


@pytest.mark.parametrize(
    ("marked", "type"),
    [
        ("Norvex *sued Baltrix.", "Legal_rulings"),
        ("Rebels *dynamited a bridge.", "Destroying"),
        ("She *stepped down as chief executive.", "Change_of_leadership"),
        ("The regulator *fined the bank.", "Rewards_and_punishments"),
        ("A mob *torched the embassy.", "Destroying"),
        ("Soldiers *fired at the crowd.", "Use_firearm"),
        ("Jets *struck the airfield.", "Attack"),
    ],
)
def test_plain_verbs(detector, marked, type):
    assert at(detector, marked).type == type


@pytest.mark.parametrize(
    ("marked", "happened"),
    [
        ("The *attack was perpetrated on Monday.", True),
        ("The *bombing was committed by a local group.", True),
        ("Police tried to *arrest the bombers but failed.", False),
        ("The crew attempted to *rescue him, to no avail.", False),
        ("The May *bombing killed six people.", True),
        ("Rebels may *attack the port.", False),
        ("The patrol suffered no *casualties.", False),
        ("The convoy reported no *deaths.", False),
        ("The singer received *death threats.", False),
        ("The school got a *bomb threat.", False),
    ],
)
def test_what_is_reported_as_fact(detector, marked, happened):
    event = at(detector, marked)
    assert (event is not None and is_fact(event.happened)) == happened


@pytest.mark.parametrize(
    ("marked", "text", "role"),
    [
        ("The bus was *shot at by masked men.", "The bus", "target"),
        ("A patrol car was *fired on by snipers.", "A patrol car", "target"),
        ("Dana Orlov *resigned as chief executive.", "Dana Orlov", "Old_leader"),
        ("The minister *quit on Friday.", "The minister", "Old_leader"),
    ],
)
def test_roles(detector, marked, text, role):
    [argument] = [a for a in at(detector, marked).arguments if a.text == text]
    assert role in (argument.role, argument.slot)
