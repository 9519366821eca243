import time
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limpet._text.periods import Period, periods

WEDNESDAY = datetime(2024, 3, 13, 10, tzinfo=UTC)
MIDNIGHT = WEDNESDAY.replace(hour=0).time()

# The words that should be found are in brackets. Then come the first day and the last day.
RELATIVE = """
[today] | 2024-03-13
[This morning] it rained | 2024-03-13
[last night] | 2024-03-12
[yesterday]'s build | 2024-03-12
[the day before yesterday] | 2024-03-11
[the day after tomorrow] | 2024-03-15
[last week] | 2024-03-04 2024-03-10
at [last week]'s meeting | 2024-03-04 2024-03-10
[the week before last] | 2024-02-26 2024-03-03
[this past weekend] | 2024-03-09 2024-03-10
[this weekend] | 2024-03-16 2024-03-17
We hiked [this weekend] | 2024-03-09 2024-03-10
[next weekend] | 2024-03-16 2024-03-24
[last month] | 2024-02-01 2024-02-29
in [the past month] | 2024-02-13 2024-03-13
[next quarter] | 2024-04-01 2024-06-30
[last year] | 2023-01-01 2023-12-31
[last summer] | 2023-06-01 2023-08-31
[this winter] | 2023-12-01 2024-02-29
[next May] | 2024-05-01 2024-05-31
[last March] | 2023-03-01 2023-03-31
[May last year] | 2023-05-01 2023-05-31
[first half of last year] | 2023-01-01 2023-06-30
[last Fri] | 2024-03-08
[last Wednesday] | 2024-03-06
[next Tues] | 2024-03-19
[Monday last week] | 2024-03-04
on [Monday] | 2024-03-11
We won on [Monday] | 2024-03-11
I was going to call on [Monday] | 2024-03-11
I will go on [Monday] | 2024-03-18
We are going to meet on [Monday] | 2024-03-18
I won't come on [Monday] | 2024-03-18
[3 days ago] | 2024-03-10
[twenty-one days ago] | 2024-02-21
a party [two days back] | 2024-03-11
[a couple of days ago] | 2024-03-10 2024-03-11
[two or three days ago] | 2024-03-10 2024-03-11
[two weeks ago] | 2024-02-25 2024-03-02
[a few weeks ago] | 2024-02-04 2024-03-02
[a month ago] | 2024-01-29 2024-02-28
[a year and a half ago] | 2022-03-14 2023-03-15
[two Sundays ago] | 2024-03-03
in the [last 10 days] | 2024-03-03 2024-03-13
[in 3 days] | 2024-03-16
[the other day] | 2024-03-06 2024-03-12
我[昨晚]没睡 | 2024-03-12
不过[今天]很好 | 2024-03-13
他说[明天]来 | 2024-03-14
[前天] | 2024-03-11
[上个星期] | 2024-03-04 2024-03-10
[上周三] | 2024-03-06
[下周日] | 2024-03-24
[周五] | 2024-03-08
[上个月] | 2024-02-01 2024-02-29
[前年] | 2022-01-01 2022-12-31
[去年三月] | 2023-03-01 2023-03-31
[十二天前] | 2024-03-01
[2周前] | 2024-02-25 2024-03-02
[两个月前] | 2023-12-29 2024-01-28
[最近三天] | 2024-03-10 2024-03-13
"""
ABSOLUTE = """
[3 May 2023] | 2023-05-03
İstanbul, [May 3rd, 2023] | 2023-05-03
[8th December, 2023] | 2023-12-08
[Friday, 3 May 2019] | 2019-05-03
[2023-05-03]T10:00:00Z | 2023-05-03
[2023/05/03] 10:00 | 2023-05-03
[25/12/2023] | 2023-12-25
[12/25/2023] | 2023-12-25
[Sept. 2022] | 2022-09-01 2022-09-30
in [2021] | 2021-01-01 2021-12-31
[Q2 2024] | 2024-04-01 2024-06-30
the [summer of 2022] | 2022-06-01 2022-08-31
[late 2022] | 2022-09-01 2022-12-31
the [last week of August 2023] | 2023-08-25 2023-08-31
the [last two weeks of August 2023] | 2023-08-18 2023-08-31
the [first weekend of May 2023] | 2023-05-06 2023-05-07
between [11 and 15 August 2023] | 2023-08-11 2023-08-15
[August 11–15, 2023] | 2023-08-11 2023-08-15
[28 May to 2 June 2023] | 2023-05-28 2023-06-02
from [November to February 2022] | 2021-11-01 2022-02-28
from [2019 to 2021] | 2019-01-01 2021-12-31
[the week before 3 May 2023] | 2023-04-26 2023-05-02
[the Friday before 3 May 2023] | 2023-04-28
[the weekend after 3 May 2023] | 2023-05-06 2023-05-07
[the day after 3 May 2023] | 2023-05-04
在[2024年3月9日]发布 | 2024-03-09
在[2024-03-09]发布 | 2024-03-09
[二〇二三年十二月] | 2023-12-01 2023-12-31
"""
YEARLESS = """
in [March] | 2024-03-01 2024-03-31
in [June] | 2023-06-01 2023-06-30
We will move in [June] | 2024-06-01 2024-06-30
on the [3rd of May] | 2023-05-03
last [March 3] | 2024-03-03
[29 February] | 2024-02-29
in [summer] | 2023-06-01 2023-08-31
[mid-May] | 2023-05-11 2023-05-20
the [end of June] | 2023-06-21 2023-06-30
from [March to May] | 2024-03-01 2024-05-31
[two days after May 3] | 2023-05-05
[3月9号] | 2024-03-09
[三月] | 2024-03-01 2024-03-31
[3月1日到3月5日] | 2024-03-01 2024-03-05
"""


@pytest.mark.parametrize(
    ("line", "relative", "yearless"),
    [
        (line, table is RELATIVE, table is YEARLESS)
        for table in (RELATIVE, ABSOLUTE, YEARLESS)
        for line in table.strip().splitlines()
    ],
)
def test_finds_the_period(line, relative, yearless):
    marked, days = line.split(" | ")
    bounds = [datetime.fromisoformat(day).replace(tzinfo=UTC) for day in days.split()]
    span = (marked.index("["), marked.index("]") - 1)

    found = periods(marked.replace("[", "").replace("]", ""), WEDNESDAY)

    assert found == [Period(bounds[0], bounds[-1] + timedelta(days=1), span, relative, yearless)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "on Mondays",
        "every Friday",
        "every Saturday and Sunday",
        "Black Friday",
        "每周五",
        "以前天天跑步",
        "this may fail",
        "step 3 may fail",
        "May I come in?",
        "we march 5 miles",
        "ask June",
        "in April's car",
        "in María",
        "I sat in the sun",
        "they wed",
        "prices fall",
        "in the fall of Rome",
        "written in Spring Boot",
        "version 2023.10.12",
        "v1.2.2023",
        "10.1.12.2023",
        "port 2021",
        "ENG-2021",
        "#2021",
        "$2021",
        "2021",
        "in 2000 steps",
        "at last summer is here",
        "my last year at school",
        "for two weeks",
        "I read it in two days",
        "two days back to back",
        "03/05/2023",
        "30 February 2023",
        "on 30 February",
        "2023-02-30",
        "2月30日",
        "99999999999999999999 days ago",
        "9999 years ago",
        "1,000 years ago",
        "99999999天前",
    ],
)
def test_finds_nothing(text):
    assert periods(text, WEDNESDAY) == []


def test_periods_come_in_text_order():
    text = "Yesterday, 上个月 and in 2019 or 2020"
    assert [text[slice(*period.span)] for period in periods(text, WEDNESDAY)] == ["Yesterday", "上个月", "2019", "2020"]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the process's zone cannot be changed here")
@pytest.mark.parametrize("process_zone", ["UTC", "America/Los_Angeles"])
def test_days_are_those_of_the_anchors_zone(process_zone):
    tokyo = timezone(timedelta(hours=9))
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", process_zone)
            time.tzset()
            (period,) = periods("I renewed the permit yesterday.", datetime(2025, 3, 10, 0, 40, tzinfo=tokyo))
    finally:
        time.tzset()
    assert period.start.isoformat() == "2025-03-09T00:00:00+09:00"
    assert period.end.isoformat() == "2025-03-10T00:00:00+09:00"


def test_a_day_runs_from_midnight_to_midnight_when_the_clocks_change():
    (period,) = periods("yesterday", datetime(2024, 3, 11, 9, tzinfo=ZoneInfo("America/New_York")))
    assert period.start.isoformat() == "2024-03-10T00:00:00-05:00"
    assert period.end.isoformat() == "2024-03-11T00:00:00-04:00"


PHRASES = [
    line.split(" | ")[0].replace("[", "").replace("]", "") for line in (RELATIVE + ABSOLUTE + YEARLESS).split("\n")
]
PIECES = sorted({*PHRASES, *" ".join(PHRASES).split(), "0", "9999", "-", "\n", "\ud800", "半", "between"})


@settings(deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from([" ", "", "  "]),
    st.sampled_from([date(2, 1, 1), date(2024, 2, 29), date(9998, 12, 31)]),
    st.sampled_from([UTC, ZoneInfo("America/Sao_Paulo"), ZoneInfo("Asia/Tokyo")]),
)
def test_any_text_gives_ordered_periods_of_whole_days(pieces, gap, day, zone):
    text, position = gap.join(pieces), 0
    for period in periods(text, datetime(day.year, day.month, day.day, 12, tzinfo=zone)):
        assert position <= period.span[0] < period.span[1] <= len(text)
        assert period.start.astimezone(UTC) < period.end.astimezone(UTC)
        assert period.start.time() == period.end.time() == MIDNIGHT
        position = period.span[1]
