"""Tables in and out, pandas and spaCy."""

import datetime
from dataclasses import replace

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eventlens
from eventlens import InputError
from tests.samples import NEWS
from tests.strategies import labelled_documents

EXPECTED = [("a", 'Troops left, "André" said.', {"year": "1944"}), ("b", "One\ntwo", {"year": ""})]
CLEAN = 'id,body,year\na,"Troops left, ""André"" said.",1944\nb,"One\ntwo",\n'


def read(path, column="body", **options):
    return [(d.id, d.text, d.extra) for d in eventlens.read(path, text_column=column, **options)]


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"left{separator}", "left,")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        separated("\t").encode("utf-16"),
        separated(";").encode(),
        separated("; ").encode(),
        f"sep=;\n{separated(';')}".encode(),
        CLEAN.replace("\n", "\r\n").replace("One\r", "One").encode(),
        CLEAN.replace("id,body", "ID, BODY ").encode(),
        f"Raids, by year\n\n{CLEAN},,\n\n".encode(),
    ],
    ids=range(10),
)
def test_a_csv_as_people_save_it(tmp_path, content):
    (tmp_path / "a.CSV").write_bytes(content)
    assert read(tmp_path / "a.CSV") == EXPECTED


def test_commas_in_a_lone_column_and_quotes_in_an_unquoted_tsv(tmp_path):
    (tmp_path / "a.csv").write_text('text\nOne, two\n"Three, four"\n')
    assert [text for _, text, _ in read(tmp_path / "a.csv", "text")] == ["One, two", "Three, four"]
    (tmp_path / "a.tsv").write_text('text\tn\n"Go," he said\t1\nNext\t2\n')
    assert [text for _, text, _ in read(tmp_path / "a.tsv", "text")] == ['"Go," he said', "Next"]


def test_no_column_is_lost_to_its_name(tmp_path):
    (tmp_path / "a.csv").write_text("body,text,events,n,n,\nHi,1,2,3,4,5\n")
    [(_, text, extra)] = read(tmp_path / "a.csv")
    assert (text, sorted(extra.values())) == ("Hi", list("12345"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id;story\n1;x\n", "a.csv:1: no column 'body' .*'story'.*--text-column"),
        ('id,body\n1,"x\ny"\n2,a,b\n', "a.csv:4: more cells"),
        ('id,body\n1,x\n2,"open\n3,y\n', "a.csv:3: .*quotes"),
        ("", "no column"),
    ],
)
def test_a_bad_table_is_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.csv")


def test_excel(cli, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("News")
    for row in (
        ["A title"],
        [],
        ["Day", "Body"],
        [datetime.date(1944, 6, 6), "Troops attacked."],
        [],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    result = cli("detect", tmp_path / "a.xlsx", "--text-column", "body")
    [record] = result.records
    assert (record["Day"][:10], record["events"][0]["type"]) == ("1944-06-06", "Attack")
    assert "sheet Sheet" in result.err


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_file_of_another_kind(cli, tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    cli("detect", tmp_path / name).assert_error(1, name)


def test_parquet_from_pandas_to_pandas(cli, tmp_path):
    pandas.DataFrame({"story": ["Troops attacked.", None], "year": [1944, 1945]}).to_parquet(
        tmp_path / "a.parquet"
    )
    assert (
        cli(
            "explain",
            tmp_path / "a.parquet",
            "--text-column",
            "story",
            "-o",
            tmp_path / "b.parquet",
        ).status
        == 0
    )
    table = pandas.read_parquet(tmp_path / "b.parquet")
    assert (table.year.tolist(), table.events[0][0]["type"]) == ([1944, 1945], "Attack")
    first, _ = eventlens.read(tmp_path / "b.parquet", labels=True)
    assert first.events[0].explanation.summary.startswith('"attacked" is Attack')


FIELDS = st.sampled_from([1, 2**70, 0.5, "x", True, [1, "a"], {"k": None}])


@given(st.lists(st.tuples(labelled_documents(), FIELDS, st.booleans()), max_size=3))
def test_parquet_round_trip(tmp_path_factory, drawn):
    documents = [replace(d, id=own, extra={"own": own}, labelled=whole) for d, own, whole in drawn]
    eventlens.write(documents, path := tmp_path_factory.getbasetemp() / "a.parquet")
    assert list(eventlens.read(path, labels=True)) == documents


def test_results_as_a_pandas_table(detector):
    table = eventlens.to_pandas(detector.pipe([{"text": "=Troops attacked.", "year": 1944}]))
    assert table.loc[0, ["type", "trigger", "start", "year", "sentence"]].tolist() == [
        "Attack",
        "attacked",
        8,
        1944,
        "=Troops attacked.",
    ]
    assert eventlens.to_pandas(detector.detect("")).type.empty


def test_the_spacy_component(detector):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("eventlens")
    texts = ["🔥 Rebels attacked the port.", "", *NEWS]
    for doc, document in zip(nlp.pipe(texts), detector.pipe(texts), strict=True):
        assert [span.label_ for span in doc.spans["events"]] == [e.type for e in document.events]
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(texts[0]).to_bytes())
    [span] = doc.spans["events"]
    assert (span.text, span._.event["arguments"][-1]["text"]) == ("attacked", "the port")
