import pytest
from hypothesis import given
from hypothesis import strategies as st

import eventlens
from eventlens import Argument, Event, InputError
from eventlens.schemas.notation import parse_example, write_example
from eventlens.schemas.schema import MAX_BYTES, read_schema

CLEAN = """# Ours
[Layoff]
definition = "An employer dismisses café workers"
examples = [
  "[Employer: Norvex] *laid off* [Workers: 300 staff] in May.",
  "The bank will *cut* 900 jobs.",
]
counterexamples = ["She *laid* the table."]

[Arrest]

[Violence]
includes = ["Attack", "Killing", "Use_firearm"]
"""


def test_an_example_has_its_trigger_and_arguments():
    example = parse_example("[Employer: Norvex [sic]] *laid off* 3 \\* 100 staff", "here")
    assert example.text == "Norvex [sic] laid off 3 * 100 staff"
    assert (example.trigger.start, example.trigger.text) == (13, "laid off")
    assert [(a.role, a.start, a.text) for a in example.arguments] == [
        ("Employer", 0, "Norvex [sic]")
    ]


@given(
    st.lists(
        st.text("ab*[]:\\é ", min_size=1).map(lambda text: f"x{text}x"), min_size=4, max_size=4
    )
)
def test_the_notation_round_trips(parts):
    ends = [len("".join(parts[: n + 1])) for n in range(4)]
    argument = Argument(role="Who", start=0, end=ends[0], text=parts[0])
    event = Event(type="T", start=ends[1], end=ends[2], arguments=(argument,))
    example = parse_example(write_example("".join(parts), event), "here")
    assert (example.text, example.trigger.text) == ("".join(parts), parts[2])
    assert example.arguments == (argument,)


def test_what_the_terminal_prints_is_an_example(cli):
    text = "Rebels attacked the port on Monday."
    printed = cli("detect", "--text", text, "--to", "view").out.splitlines()[1].strip()
    example = parse_example(printed, "here")
    assert (example.text, example.trigger.text) == (text, "attacked")
    assert [a.role for a in example.arguments] == ["Assailant", "Victim", "Time"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("definition", "Definition").replace("\nexamples", "\nEXAMPLES").encode(),
        CLEAN.replace('["She *laid* the table."]', '"She *laid* the table."').encode(),
    ],
    ids=range(7),
)
def test_a_file_as_people_save_it(tmp_path, content):
    (clean := tmp_path / "clean.toml").write_text(CLEAN, "utf-8")
    (saved := tmp_path / "saved.toml").write_bytes(content)
    assert read_schema(saved).meaning() == read_schema(clean).meaning()


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("definition", "defintion", 3, "Write definition"),
        ("*cut*", "cut", 6, "no trigger"),
        ("*cut*", "*cut", 6, "1 asterisk"),
        ("*cut* 900", "*cut* *900*", 6, "4 asterisks"),
        ("*cut*", "* *", 6, "marks no word"),
        ("300 staff]", "300 staff", 5, '"[Workers:" is not closed'),
        ("[Employer: Norvex]", "[Employer: Norvex] grew. It", 5, "not in the trigger's sentence"),
        ('May.",', 'May."', 6, "commas"),
        ('"An employer', "“An employer", 3, "straight quotes"),
        ("# Ours", "```toml", 1, "backticks"),
        ("definition = ", "definition =\xa0", 3, "no-break space"),
        ("[Arrest]", "[Arest]", 10, "The nearest are: Arrest"),
        ("[Arrest]", "[Data breach]", 10, "in quotes"),
        ("[Arrest]", "[Layoff]", 10, "once"),
        ("[Arrest]", "[Life.Die]", 10, "full stop"),
        ("[Arrest]", "[[Arrest]]", 10, "is no type"),
        ("[Arrest]", "[Attack]", 13, "Attack is in Attack already"),
        ('"Killing"', '"Kiling"', 13, "Killing"),
        ('"Killing"', "3", 13, "no list of texts"),
        ("[Arrest]", '[Arrest]\nslots = { Suspect = "victim" }', 11, "actor, target"),
        ("[Arrest]", '[Arrest]\nslots = { Suspekt = "target" }', 10, "Suspekt"),
        ("# Ours", 'title = "Ours"', 1, "as in [Layoff]"),
        (CLEAN, "# Nothing yet", 1, "holds no type"),
    ],
)
def test_a_fault_is_named_with_its_file_line_and_remedy(cli, tmp_path, old, new, line, words):
    (file := tmp_path / "types.toml").write_text(CLEAN.replace(old, new), "utf-8")
    cli("detect", "--schema", file, "--text", "a").assert_error(1, f"{file}:{line}: ", words)


def test_an_unknown_schema_lists_the_ready_ones(cli):
    cli("info", "--schema", "busines").assert_error(1, "business, conflict, disaster")


@pytest.mark.parametrize(
    "content",
    ["#" * (MAX_BYTES + 1), "a = " + "[" * 100_000, "".join(f"[T{n}]\n" for n in range(201))],
    ids=["size", "depth", "types"],
)
def test_limits(tmp_path, content):
    (file := tmp_path / "types.toml").write_text(content)
    with pytest.raises(InputError, match=r"over|too deeply"):
        eventlens.load(schema=file)
