import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventlens import InputError
from eventlens.incidents.article import Article
from eventlens.incidents.dates.expressions import Dates

FRIDAY = datetime.date(1989, 5, 5)


def dates_in(text, today=FRIDAY):
    article = Article(text)
    dates = Dates(article, today)
    return [d.period.iso for n in range(len(article.sentences)) for d in dates.in_sentence(n)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It fell yesterday.", ["1989-05-04"]),
        ("IT FELL LAST NIGHT.", ["1989-05-04"]),
        ("It fell on Friday.", ["1989-05-05"]),
        ("It fell last Friday.", ["1989-04-28"]),
        ("It will fall on Monday.", ["1989-05-08"]),
        ("It fell on 4 May.", ["1989-05-04"]),
        ("It fell on Dec. 24.", ["1988-12-24"]),
        ("It fell in March.", ["1989-03"]),
        ("It fell last month.", ["1989-04"]),
        ("It fell last week.", ["1989-04"]),
        ("It fell three days ago.", ["1989-05-02"]),
        ("It fell on July 3, 1962. Two days later it rose.", ["1962-07-03", "1962-07-05"]),
        ("It fell on 25/03/1988, not on 03/04/1988.", ["1988-03-25", "1988"]),
        ("They may march at 1830 with 2000 soldiers.", []),
        ("It fell on 31 February.", []),
    ],
)
def test_a_date_is_resolved_and_cut_to_what_is_known(text, expected):
    assert dates_in(text) == expected


def test_without_a_date_of_the_document_only_whole_dates_count():
    assert dates_in("It fell yesterday, on Monday, on 4 May and on 2 May 1970.", None) == [
        "1970-05-02"
    ]


@given(st.dates(datetime.date(1950, 1, 1), datetime.date(2030, 1, 1)), st.integers(1, 6))
def test_a_weekday_and_a_day_of_the_month_are_the_latest_such(today, ago):
    day = today - datetime.timedelta(ago)
    assert dates_in(f"It fell on {day:%A}. It rose on {day.day} {day:%B}.", today) == [str(day)] * 2


def days(detector, *values, **options):
    records = [
        {"text": f"Rebels attacked port {n} yesterday.", "date": v} for n, v in enumerate(values)
    ]
    return sorted(
        source.date for row in detector.incidents(records, **options) for source in row.sources
    )


@pytest.mark.parametrize(
    "value",
    [
        "2020-03-25",
        "25/03/2020",
        "3/25/20",
        "25.3.2020",
        "March 25, 2020",
        "25 MAR 20",
        20200325,
        43915,
        "Wed, 25 Mar 2020 23:30:00 -0500",
        "2020-03-25T23:30:00+09:00",
        1585137600,
        datetime.date(2020, 3, 25),
    ],
)
def test_a_column_is_read_as_people_write_it(detector, value):
    assert days(detector, value) == ["2020-03-25"]


def test_an_ambiguous_date_follows_the_column_or_names_the_remedy(detector):
    assert days(detector, "03/04/2020", "25/04/2020") == ["2020-04-03", "2020-04-25"]
    assert days(detector, "03/04/2020", "04/25/2020") == ["2020-03-04", "2020-04-25"]
    assert days(detector, "03/04/2020", date_order="day-first") == ["2020-04-03"]
    for values in (["03/04/2020"], ["25/04/2020", "03/04/2020", "04/25/2020"]):
        with pytest.raises(InputError, match=r"'03/04/2020' at text \d.*--date-order day-first"):
            days(detector, *values)


def test_a_column_that_is_no_day_or_is_missing_is_named(detector):
    table = detector.incidents([{"text": "Rebels attacked the port yesterday.", "Date": "spring"}])
    assert [row.date for row in table] == [None]
    assert "'spring' at text 1" in table.notes[0]
    with pytest.raises(InputError, match=r"no column 'filed'.*'Date'.*--date-column"):
        detector.incidents(
            [{"text": "Rebels attacked.", "Date": "2020-01-01"}], date_column="filed"
        )
