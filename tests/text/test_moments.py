import contextlib
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limpet._text.moments import parse_moment
from limpet.errors import InvalidInputError

ZONE = timezone(timedelta(hours=9))
SPELLINGS: dict[str, list[object]] = {
    "2024-03-09T00:00:00+09:00": [
        *("2024-03-09", " 2024/3/9 ", "2024.03.09", "20240309", 20240309, "2024-W10-6", date(2024, 3, 9)),
        *("9 March 2024", "09-Mar-2024", "Saturday, March 9th, 2024", "2024年3月9日", "２０２４-０３-０９"),
        *("2024-03-08T24:00", "Mar 9, 2024 12:00 AM"),
    ],
    "2024-03-09T14:15:00+09:00": [
        *("2024-03-09T14:15", "2024-03-09 14:15:00", "20240309T141500", "20240309141500"),
        *("Mar 9, 2024 2:15 PM", "March 9, 2024 at 2:15\u202fp.m.", "2:15pm on 9 March, 2024"),
        *("2024/03/09 (Sat) 14:15", "Sat Mar  9 14:15:00 2024", "Sat Mar  9 14:15:00 JST 2024"),
    ],
    "2024-03-09T14:15:00+00:00": [
        *("2024-03-09T14:15:00Z", "2024-03-09t14:15z", "2024-03-09 14:15:00 UTC", "2024-03-09 14:15:00+00"),
        *("Sat, 09 Mar 2024 14:15:00 GMT", "2024-03-09 14:15:00 +0000 UTC"),
        *(1709993700, 1709993700.0, "1709993700", 1709993700000, "1709993700000", 1709993700 * 10**9),
    ],
    "2024-03-09T14:15:00+01:00": [
        *("2024-03-09T14:15+0100", "2024-03-09 14:15 GMT+1", "2024-03-09T14:15:00+01:00[Europe/Paris]"),
        "Sat Mar 09 2024 14:15:00 GMT+0100 (Central European Standard Time)",
    ],
    "2024-03-09T14:15:00-06:00": ["Sat, 9 Mar 2024 14:15:00 -0600", "Sat, 9 Mar 2024 14:15:00 CST"],
    "2024-03-09T14:15:00.250000+00:00": [
        "2024-03-09T14:15:00,25Z",
        "2024-03-09T14:15:00.250000001Z",
        1709993700.25,
    ],
    "2024-03-25T00:00:00+09:00": ["25.03.2024", "25/3/2024", "03/25/2024", "25. 3. 2024"],
    "2024-03-03T00:00:00+09:00": ["03/03/2024"],
    "2016-12-31T23:59:59+00:00": ["2016-12-31T23:59:60Z"],
}


@pytest.mark.parametrize(("value", "iso"), [(value, iso) for iso in SPELLINGS for value in SPELLINGS[iso]])
def test_spellings(value: object, iso: str) -> None:
    assert parse_moment(value, ZONE).isoformat() == iso


def test_a_zone_applies_its_offset_for_that_day() -> None:
    lisbon = ZoneInfo("Europe/Lisbon")
    assert parse_moment("2024-01-09 12:00", lisbon).utcoffset() == timedelta(0)
    assert parse_moment("2024-07-09 12:00", lisbon).utcoffset() == timedelta(hours=1)


def test_no_zone_means_the_local_one() -> None:
    assert parse_moment("2024-07-09 12:00", None) == datetime(2024, 7, 9, 12).astimezone()


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("01/02/2024", "ambiguous, and could be 2024-02-01 or 2024-01-02"),
        ("01.02.2024 10:00", "ambiguous"),
        ("25/03/24", "four digits"),
        ("2024-03-09 14:15 IST", "IST does not name one time zone"),
        ("Sat Mar 9 14:15:00 CST 2024", "CST does not name one time zone"),
        *((value, "no such date") for value in ("2023-02-29", "2024-03-09 25:00", "2024-03-09 14:15 am")),
        *((value, "not a day") for value in ("", "yesterday", "14:15", "March 2024", "2024-03-09+01:00")),
        *((value, "since 1970") for value in (2024, "12.5", 0, 10**30)),
        *((value, "neither") for value in (None, True, [2024, 3, 9])),
        (float("nan"), "not a day"),
        ("0001-01-01", "out of range"),
    ],
)
def test_a_refusal_shows_the_value_the_cause_and_the_fix(value: object, reason: str) -> None:
    with pytest.raises(InvalidInputError, match=reason) as caught:
        parse_moment(value, ZONE)
    assert repr(value) in str(caught.value)
    assert "write it like 2024-03-09" in str(caught.value)


@pytest.mark.parametrize("value", ["9" * 100_000, 10**5000], ids=["text", "number"])
def test_a_huge_value_gets_a_short_message(value: object) -> None:
    with pytest.raises(InvalidInputError) as caught:
        parse_moment(value, UTC)
    assert len(str(caught.value)) < 250


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**15), 10**16), st.integers(-14 * 60, 14 * 60))
def test_what_python_writes_reads_back(micros: int, minutes: int) -> None:
    moment = datetime(1970, 1, 1, tzinfo=timezone(timedelta(minutes=minutes))) + timedelta(microseconds=micros)
    assert parse_moment(moment.isoformat(), ZONE).isoformat() == moment.isoformat()
    assert parse_moment(format_datetime(moment), ZONE) == moment.replace(microsecond=0)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["2024", "9999", "03", "9", "mar", "pm", *"-/.: TZ+,٣"])).map("".join))
def test_any_text_gives_an_aware_time_or_a_refusal(text: str) -> None:
    with contextlib.suppress(InvalidInputError):
        assert parse_moment(text, None).utcoffset() is not None
