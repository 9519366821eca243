"""Calendar arithmetic on runs of whole days. Weeks start on Monday; seasons are the northern, meteorological ones.

A day that the calendar lacks raises ValueError or OverflowError.
"""

from collections.abc import Callable
from datetime import date, timedelta

# The first day, and the day after the last.
Days = tuple[date, date]
# Something that comes round again: its latest turn that starts on or before a day or, given True, its next one.
Recurring = Callable[[date, bool], Days]

DAY = timedelta(days=1)
WEEK = timedelta(days=7)
_MONTHS_IN = {"month": 1, "quarter": 3, "season": 3, "year": 12, "decade": 120}
_DAYS_IN = {"day": 1, "night": 1, "week": 7, "weekend": 7, "fortnight": 14}
# People round: "two weeks ago" is a few days either way.
_SLACK_DAYS = {"week": 3, "fortnight": 3, "month": 15, "quarter": 45, "year": 183, "decade": 730}


def days_from(first: date, count: int = 1) -> Days:
    return first, first + count * DAY


def months_from(year: int, month: int, count: int = 1) -> Days:
    """`month` may run over either end of the year."""
    start = year * 12 + month - 1
    end = start + count
    return date(start // 12, start % 12 + 1, 1), date(end // 12, end % 12 + 1, 1)


def moved(day: date, unit: str, count: float) -> date:
    if unit in _DAYS_IN:
        return day + round(count * _DAYS_IN[unit]) * DAY
    months, fraction = divmod(count * _MONTHS_IN[unit], 1)
    start, end = months_from(day.year, day.month + int(months))
    return min(start + (day.day - 1) * DAY, end - DAY) + round(fraction * 30) * DAY


def whole(unit: str, day: date, step: int = 0) -> Days:
    """The calendar week, month and so on that holds `day`, or the one `step` further. A weekend ends its week."""
    if unit in _MONTHS_IN:
        size = _MONTHS_IN[unit]
        index = day.year * 12 + day.month - 1
        first = index - (index + (unit == "season")) % size + step * size
        return months_from(0, first + 1, size)
    if unit in ("day", "night"):
        return days_from(day + step * DAY)
    monday = moved(day, unit, step) - day.weekday() * DAY
    return days_from(monday + 5 * DAY, 2) if unit == "weekend" else days_from(monday, _DAYS_IN[unit])


def about(day: date, unit: str, low: float, high: float) -> Days:
    """What lies between `low` and `high` units from `day`, allowing for rounding. Negative counts are in the past."""
    if unit == "weekend":
        return whole(unit, day, int(low))[0], whole(unit, day, int(high))[1]
    slack = _SLACK_DAYS.get(unit, 0) * DAY
    return moved(day, unit, low) - slack, moved(day, unit, high) + slack + DAY


def rolling(day: date, unit: str, count: float) -> Days:
    """From `day` to `count` units away, both included."""
    other = moved(day, unit, count)
    return min(day, other), max(day, other) + DAY


def weekly(weekday: int, length: int = 1) -> Recurring:
    def turn(day: date, ahead: bool) -> Days:
        return days_from(day - (day.weekday() - weekday) % 7 * DAY + ahead * WEEK, length)

    return turn


def yearly(in_year: Callable[[int], Days]) -> Recurring:
    """Looking ahead, a turn that is under way counts as the next one."""

    def turn(day: date, ahead: bool) -> Days:
        # 29 February can be eight years away.
        for year in range(day.year - 1, day.year + 9) if ahead else range(day.year, day.year - 9, -1):
            try:
                start, end = in_year(year)
            except (OverflowError, ValueError):
                continue
            if end > day if ahead else start <= day:
                return start, end
        raise ValueError("no year has such a day")

    return turn


def beside(recurring: Recurring, day: date, step: int) -> Days:
    """The nearest turn that lies wholly before (-1) or after (1) `day`."""
    start, end = recurring(day, step > 0)
    if not start <= day < end:
        return start, end
    return recurring(end, True) if step > 0 else recurring(start - DAY, False)


def slice_of(days: Days, index: int, parts: int) -> Days:
    """One of `parts` near-equal slices, cut between months if there are enough of them."""
    start, end = days
    months = (end.year - start.year) * 12 + end.month - start.month
    if start.day == end.day == 1 and months % parts == 0:
        return months_from(start.year, start.month + index * months // parts, months // parts)
    length = (end - start).days
    first = index * length // parts
    return days_from(start + first * DAY, max(1, (index + 1) * length // parts - first))


def nth_in(days: Days, index: int, weekday: int | None, length: int) -> Days:
    """The `index`th (or, for -1, the last) run of `length` days that starts on `weekday`, or on any day for None."""
    start, end = days
    if weekday is not None:
        first = weekly(weekday)(start - DAY, True)[0] + index * WEEK
        run = weekly(weekday, length)(end - DAY, False) if index < 0 else days_from(first, length)
    else:
        first = end - length * DAY if index < 0 else start + index * length * DAY
        run = first, min(end, first + length * DAY)
    if not start <= run[0] < end:
        raise ValueError("the stretch is too short")
    return run
