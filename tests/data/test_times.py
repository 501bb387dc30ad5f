from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recdiv as rd

NOON = 1706702400  # 31 January 2024, 12:00 UTC


def read(times, **options):
    ratings = pd.DataFrame({"user": range(len(times)), "item": 1, "rating": 4, "timestamp": times})
    items = pd.DataFrame({"item": [1], "genres": ["A"]})
    seconds = rd.Dataset.from_frames(ratings, items, scale=(1, 5), **options).timestamp
    return None if seconds is None else seconds.tolist()


@pytest.mark.parametrize(
    "time",
    [
        *(NOON, NOON + 0.75, NOON * 10**3 + 999, NOON * 10**6, NOON * 10**9, f"{NOON},5"),
        *(45322.5, 20240131120000, "2024-01-31T12:00:00Z", "2024-01-31 14:00+02:00"),
        *("2024/01/31 12:00", "31/01/2024 12:00", "31.01.2024, 12:00", "1/31/24 12:00 PM"),
        *("31 Jan 2024 12:00", "January 31, 2024 12:00", "2024-01-31 12:00:00 UTC"),
        *("Wed Jan 31 2024 13:00:00 GMT+0100 (Central European Time)", "2024-01-31 07:00 UTC-5"),
        *("Wed, 31 Jan 2024 12:00:00 GMT", "31-Jan-24 12:00", "31/01/2024 17:30 GMT+05:30"),
        *(pd.Timestamp("2024-01-31 12:00"), pd.Timestamp("2024-01-31 13:00", tz="Europe/Paris")),
    ],
)
def test_ways_to_write_one_moment(time):
    assert read([time]) == [NOON]


@given(
    moments=st.lists(st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)), min_size=1),
    form=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y"]),
)
def test_written_dates_read_back(moments, form):
    written = [moment.strftime(form + " %H:%M:%S") for moment in moments]
    expected = [moment.replace(microsecond=0, tzinfo=UTC).timestamp() for moment in moments]
    assert read(written, dates="month-first" if form[1] == "m" else "day-first") == expected


def test_one_telling_date_settles_the_column():
    assert read(["01/02/2024 12:00", "31/01/2024 12:00"]) == [NOON + 86_400, NOON]
    assert read(["02/01/2024 12:00", "01/31/2024 12:00"]) == [NOON + 86_400, NOON]


def test_dates_as_digits():
    midnights = [NOON - 43_200, NOON + 43_200]
    assert read([20240131, 20240201]) == midnights
    assert read(["31012024", "01022024"], dates="day-first") == midnights
    assert read([1312024, 2012024], dates="month-first") == midnights


def test_an_offset_holds_for_its_own_row_only():
    assert read(["2024-01-31 14:00+02:00", "2024-01-31 12:00"]) == [NOON, NOON]


def test_steps_stay_and_an_empty_column_is_no_times():
    assert read([3, 1, 2]) == [3, 1, 2]
    assert read([None, None]) is None
    assert read(["", ""]) is None
    assert read(["junk"], columns={"timestamp": ""}) is None


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/01/2024", "01/02/2024"], "row 1: timestamp '01/02/2024' could.*--dates day-first"),
        (["24/01/30"], "could be read either way"),
        (["01/31/2024", "31/01/2024"], "row 1: timestamp '31/01/2024' is not a month-first date"),
        (["2024-01-31", "2024-13-01"], "row 1: timestamp '2024-13-01' is not a date"),
        (["2024-01-31", "now"], "row 1: timestamp 'now' is not a date"),
        (["31 Jan 2024 12:00 EST"], "is not a date"),
        ([15032024, 1042024], "row 0: timestamp '15032024' looks like a date.*--dates day-first"),
        (["10:30"], "is not a date"),
        ([NOON, NOON, "soon"], "row 2: timestamp 'soon' is not a date"),
        ([NOON, None], "row 1: timestamp is not a date"),
        ([NOON, float("inf")], "row 1: timestamp 'inf' is not a date"),
        ([NOON * 1000, NOON], "row 1: .* is in another unit"),
        ([0.25, 0.5], "neither a date nor a whole number"),
    ],
)
def test_bad_times(times, message):
    with pytest.raises(rd.RecdivError, match=message):
        read(times)
