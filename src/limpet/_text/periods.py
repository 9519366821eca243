"""The stretches of time that an English or Chinese text speaks of.

Each rule reads one kind of phrase, and is compiled and run only for a text that holds one of its key words.
Finds then take in the words before them ("early", "the week before"), and neighbours join into ranges.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache, lru_cache
from typing import NamedTuple

from limpet._text.stretches import (
    DAY,
    WEEK,
    Days,
    Recurring,
    about,
    beside,
    days_from,
    months_from,
    nth_in,
    rolling,
    slice_of,
    weekly,
    whole,
    yearly,
)


@dataclass(frozen=True)
class Period:
    """Whole days in the anchor's zone, `end` excluded. `yearless` says that the year was guessed."""

    start: datetime
    end: datetime
    span: tuple[int, int]
    relative: bool
    yearless: bool


def periods(text: str, anchor: datetime) -> list[Period]:
    """The periods that `text` names when said at `anchor`, in text order and not overlapping in the text."""
    folded = _fold(text)
    keys = _KEYS.intersection(folded.translate(_WORDS_ONLY).split())
    rules = _rules_for(keys) if keys else ()
    chinese = not text.isascii() and not _CHINESE_KEYS.isdisjoint(text)
    if not rules and not chinese:
        return []
    source = _Source(text, folded.decode("ascii"), anchor.date())
    finds = [find for rule in rules for find in _run(rule, source.folded, source)]
    if chinese:
        rules = _chinese_rules_for(text)
        finds += [find for rule in rules for find in _run(rule, text, source)]
    midnight = time(tzinfo=anchor.tzinfo)
    return [
        Period(
            datetime.combine(find.days[0], midnight),
            datetime.combine(find.days[1], midnight),
            (find.start, find.end),
            find.relative,
            find.again is not None and not find.relative,
        )
        for find in _joined(_extended(finds, source), source)
        # The calendar's first midnight cannot be put into every other zone.
        if not find.weak and find.days[0] > date.min
    ]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(text: str, first: int = 0) -> dict[str, int]:
    return {word: number for number, group in enumerate(text.split(), first) for word in group.split("|")}


_MONTHS = _numbered(
    "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sept|sep"
    " october|oct november|nov december|dec",
    first=1,
)
_WEEKDAYS = _numbered(
    "monday|mon tuesday|tues|tue wednesday|weds|wed thursday|thurs|thur|thu friday|fri saturday|sat sunday|sun"
)
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_ORDINALS = _numbered("last|final first|1st second|2nd third|3rd fourth|4th fifth|5th", first=-1)
_THIRDS = _numbered("early|beginning|start mid|middle late|end")
_NUMBERS = _numbered(
    "one|a|an|the two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    " seventeen eighteen nineteen twenty",
    first=1,
) | {word: 10 * tens for word, tens in _numbered("thirty forty fifty sixty seventy eighty ninety", first=3).items()}
_VAGUE_COUNTS = {"couple": (2, 3), "few": (2, 5), "several": (3, 7), "some": (2, 7)}
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "current": 0, "next": 1, "coming": 1, "upcoming": 1}
_NAMED_DAYS = {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1}

_PLAIN_MONTHS = _words("january february july september october november december")
_LEADS_TO_A_TIME = _words("in during since until till through throughout")
_LEADS_TO_A_DAY = _LEADS_TO_A_TIME | _words("on by from before after between for of to and the due")
_LEADS_TO_A_YEAR = _LEADS_TO_A_TIME | _words("from before after year circa")
_OWNERS = _words("my your his her its our their whose")
_HABITS = _words("every each any per")
_LABELS = _words("version v release build port ticket issue bug pr id no number step item page line room error code")
_MEASURES = _words(
    "ms seconds minutes hours days weeks years bytes byte bit bits kb mb gb px pixels tokens words lines rows steps"
    " files items people dollars euros usd eur miles km meters metres feet calories characters times percent"
)
_AFTER_A_MONTH = _words("i we he she they you it and or but to at in on of for with when that the last this next")
_FUTURE = _words("will ll shall tomorrow upcoming next remind")
# These look ahead unless the sentence is in the past: "I was planning".
_INTENT = _words("gonna planning plan plans scheduled due let intend hoping")
_SAME_AS = {
    "won't": "will",
    "due to": "",
    **dict.fromkeys(("m going to", "re going to", "s going to", "looking forward", "can't wait", "see you"), "gonna"),
}
_PAST = _words(
    "was were did didn had haven hasn ago last yesterday went took got made came saw met built wrote ran won read"
    " bought sold spent left lost found gave told ate flew drove began"
)
_NOT_PAST = _words("booked scheduled excited expected planned supposed")

_NUMBER = r"(?:\d{1,4}(?:\.\d)?|[a-z]+ty[-\s][a-z]+|[a-z]+)"
# Any word matches as a count and is looked up afterwards, which keeps the patterns quick to compile.
_COUNT = rf"(?P<count>(?:a )?(?:couple(?: of)?|few)|half a|{_NUMBER}(?:(?: or | to |-){_NUMBER}| and a half)?)"
_UNIT = "(?P<unit>day|night|weekend|week|fortnight|month|quarter|year|decade)"
_WEEKDAY = "|".join(_WEEKDAYS)
_YEAR = r"(?:1[5-9]|2[01])\d\d"
_ORDINAL = "(?:st|nd|rd|th)"
_UNTIL = r"(?:\s?-\s?| (?:to|until|till|through|and) )"
# Not a piece of a price, an id, a version or an address.
_ALONE = r"(?<![\w$#])(?<!\w[-./:])"
_ENDS = r"(?![\w%]|[.,:/]\d)"
_WHICH_YEAR = rf"(?:(?:,\s?| of | |-)(?P<year>{_YEAR}|'\d\d){_ENDS}|,?(?: of)? (?P<which>last|this|next) year\b)?"


def _fold_byte(char: str) -> str:
    if char.isascii():
        return char.lower()
    return "x" if char.isalpha() else "$" if char in "£¥" else " "


_FOLDED = "".join(_fold_byte(chr(code)) for code in range(256)).encode()
_WORDS_ONLY = bytes(code if 97 <= code <= 122 else 48 if 48 <= code <= 57 else 32 for code in range(256))
_SPACED = bytes(code if chr(code).isalnum() else 32 for code in range(256))


def _fold(text: str) -> bytes:
    """Lower-case ASCII with every character in its place."""
    if not text.isascii():
        text = text.replace("–", "-").replace("’", "'").replace("€", "$").replace("\u202f", " ")
    return text.encode("latin-1", "replace").translate(_FOLDED)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", r"\s{1,3}"), re.ASCII)


class _Find(NamedTuple):
    start: int
    end: int
    days: Days
    relative: bool = False
    # Set when the text leaves open which year or week it means.
    again: Recurring | None = None
    # Could be a name or a plain number: it counts only as part of a longer phrase.
    weak: bool = False


class _Source(NamedTuple):
    """A text and its day. Looks around a find are bounded, so that reading stays linear."""

    text: str
    folded: str
    today: date

    def word_before(self, position: int) -> str:
        words = self.folded[max(0, position - 16) : position].rsplit(None, 1)
        return words[-1].lstrip("(\"'*?") if words else ""

    def word_after(self, position: int) -> str:
        """Empty if punctuation comes first."""
        after = self.folded[position : position + 16]
        return after.split()[0].rstrip(".,;:!?)") if after[:1] == " " and after[1:2].isalpha() else ""

    def ending_at(self, pattern: str, position: int) -> re.Match[str] | None:
        return _compiled(pattern).search(self.folded, max(0, position - 40), position)

    def tense(self, start: int, end: int) -> int:
        """1 if the sentence clearly looks ahead, -1 if it looks back, else 0."""
        before, after = self.folded[max(0, start - 120) : start], self.folded[end : end + 60]
        for stop in (". ", "!", "?", ";", "\n", " but "):
            before, after = before.rpartition(stop)[2], after.partition(stop)[0]
        for phrase, word in _SAME_AS.items():
            if phrase in before or phrase in after:
                # The first letter stays, since it may end "was".
                before, after = (part.replace(phrase, f"{phrase[0]} {word} ") for part in (before, after))
        earlier, later = (part.encode().translate(_SPACED).decode().split() for part in (before, after))
        # The nearest sign before the find governs it.
        for word in (*reversed(earlier), *later):
            if word in _FUTURE:
                return 1
            if word in _INTENT:
                return 1 if _PAST.isdisjoint(earlier) else -1
            if word in _PAST or (word[-2:] == "ed" and len(word) > 3 and word[-3] != "e" and word not in _NOT_PAST):
                return -1
        return 0

    def guessed(self, start: int, end: int, again: Recurring, *, relative: bool = False, weak: bool = False) -> _Find:
        return _Find(start, end, again(self.today, self.tense(start, end) > 0), relative, again, weak)


class _Rule(NamedTuple):
    # Groups of key words, of each of which the text must hold one. In a key word, 0 stands for any digit.
    keys: tuple[str, ...]
    pattern: str
    read: Callable[[re.Match[str], _Source], _Find | None]


def _run(rule: _Rule, text: str, source: _Source) -> Iterator[_Find]:
    for match in _compiled(rule.pattern).finditer(text):
        try:
            find = rule.read(match, source)
        except (OverflowError, ValueError):
            continue
        if find:
            yield find


def _relative(match: re.Match[str], days: Days) -> _Find:
    return _Find(match.start(), match.end(), days, relative=True)


def _named_day(match: re.Match[str], source: _Source) -> _Find:
    return _relative(match, whole("day", source.today, _NAMED_DAYS[match[0]]))


def _part_of_a_day(match: re.Match[str], source: _Source) -> _Find | None:
    if match["other"]:
        return _relative(match, about(source.today, "day", -7, -1))
    if source.word_before(match.start()) in {"the", *_OWNERS}:
        return None
    return _relative(match, whole("day", source.today, _STEPS[match["which"]]))


def _near_unit(match: re.Match[str], source: _Source) -> _Find | None:
    """Reads "last week", "this coming summer", "next March"."""
    step, unit, today = _STEPS[match["which"]], match["unit"], source.today
    before, after = source.word_before(match.start()), source.word_after(match.end())
    if before in _OWNERS or (before == "the" and after == "of") or _is_at_last(before, match["which"], after):
        return None
    if unit in _SEASONS or unit in _MONTHS:
        if source.folded[match.end() : match.end() + 2].lstrip().isdigit():
            return None
        return _near_name(match, source) if _is_a_time(unit, match.start("unit"), match.end(), source) else None
    if unit not in ("day", "week", "weekend", "fortnight", "month", "quarter", "season", "year", "decade"):
        return None
    if match["the"] and match["which"] in ("next", "previous") and before not in ("in", "over", "for", "within"):
        # In a story, "the next week" counts from the last event.
        return None
    if unit == "weekend":
        back = step < 0 or (step == 0 and today.weekday() < 5 and source.tense(*match.span()) < 0)
        # Said on a weekday, "next weekend" is the coming one to some people and the one after to others.
        if match["which"] == "next" and today.weekday() < 5:
            return _relative(match, (whole(unit, today)[0], whole(unit, today, 1)[1]))
        return _relative(match, whole(unit, today, -1 if back else int(step > 0 and today.weekday() >= 5)))
    if match["which"] == "past" or (match["the"] and step and match["which"] != "previous"):
        return None if unit == "day" and match["which"] == "last" else _relative(match, rolling(today, unit, step))
    return None if unit == "day" else _relative(match, whole(unit, today, step))


def _is_at_last(before: str, which: str, after: str) -> bool:
    return before == "at" and which == "last" and after in ("is", "has", "was", "had", "came", "arrived", "began")


def _near_name(match: re.Match[str], source: _Source) -> _Find:
    step, name, today = _STEPS[match["which"]], match["unit"], source.today
    again = yearly(lambda year: _named_months(name, year))
    if step:
        return _relative(match, beside(again, today, step))
    tense = source.tense(*match.span())
    latest = again(today, False)
    is_meant = latest[1] > today or tense < 0 or (tense == 0 and (latest[1] - DAY).year == today.year)
    return _relative(match, latest if is_meant else again(today, True))


def _named_months(name: str, year: int) -> Days:
    return months_from(year, _SEASONS[name], 3) if name in _SEASONS else months_from(year, _MONTHS[name])


def _is_a_time(name: str, start: int, end: int, source: _Source) -> bool:
    """False for "this may fail", "in June's car" and "in Spring Boot"."""
    after = source.word_after(end)
    if name in ("may", "march") and source.text[start].islower():
        return not after or after in _AFTER_A_MONTH
    if name in ("april", "may", "june", "august") and source.folded.startswith("'s", end):
        return source.word_before(start) in _STEPS
    if name in _SEASONS and after and after != "i" and source.text[start].isupper() and source.text[end + 1].isupper():
        return False
    return not (name == "fall" and after in ("back", "through", "apart", "under", "into", "off"))


def _two_away(match: re.Match[str], source: _Source) -> _Find:
    step = 2 if match["after"] else -2
    return _relative(match, whole(match["unit"], source.today, step))


def _weekday(match: re.Match[str], source: _Source) -> _Find | None:
    name, which, today = match["name"], match["which"], source.today
    start, end = match.span()
    before, again = source.word_before(start), weekly(_WEEKDAYS[name])
    if week := match["week"] or match["week_first"]:
        return _relative(match, days_from(whole("week", today, _STEPS[week])[0] + _WEEKDAYS[name] * DAY))
    if before in ("and", "or"):
        # "every Saturday and Sunday"
        before = next((word for word in source.folded[max(0, start - 24) : start].split()[-3:] if word in _HABITS), "")
    if before in _HABITS or before in _OWNERS or before in ("a", "other", "black", "cyber", "good"):
        return None
    if name in ("sat", "sun", "wed", "weds", "mon", "thu") and source.text[match.start("name")].islower():
        return None
    if which and (step := _STEPS[which]):
        return _relative(match, beside(again, today, step))
    if which:
        tense = source.tense(start, end)
        if tense:
            return _relative(match, again(today - DAY, True) if tense > 0 else again(today, False))
        return _relative(match, days_from(whole("week", today)[0] + _WEEKDAYS[name] * DAY))
    weak = not name.endswith("day") and before not in ("on", "by", "since", "until", "till")
    return source.guessed(start, end, again, relative=True, weak=weak)


def _count(words: str) -> tuple[float, float]:
    """The least and the most that a count may mean."""
    parts = words.replace("-", " ").split()
    if vague := next((_VAGUE_COUNTS[part] for part in parts if part in _VAGUE_COUNTS), None):
        return vague
    half = 0.5 if "half" in parts else 0
    if parts[0] == "half":
        return half, half
    known = [part for part in (parts[:-3] if half else parts) if part not in ("or", "to")]
    values = [_NUMBERS[part] if part in _NUMBERS else float(part if part[0].isdigit() else "") for part in known]
    if len(values) > 1 and known[0].endswith("ty") and values[1] < 10:
        values[:2] = [values[0] + values[1]]
    return min(values) + half, max(values) + half


def _counted(match: re.Match[str], source: _Source) -> tuple[int, float, float]:
    """Where the count starts, and its bounds. Words before it that the pattern took in are dropped."""
    words, start = match["count"], match.start("count")
    while True:
        try:
            low, high = _count(words)
        except ValueError:
            first, _, words = words.partition(" ")
            if not words.strip():
                raise
            start += len(first) + 1
        else:
            if words.startswith(("to ", "or ")):
                start += 3
            return start, low, high


def _ago(match: re.Match[str], source: _Source) -> _Find | None:
    unit, sign = match["unit"], -1 if match["way"] in ("ago", "back") else 1
    after = source.word_after(match.end())
    # "two days back to back", "one day back in school"
    if match["way"] == "back" and (after == "to" or (after in ("in", "then", "when") and not match["plural"])):
        return None
    if unit.endswith("day") and unit != "day" and unit not in _WEEKDAYS:
        return None
    counted = source.ending_at(rf"{_ALONE}(?<!\d,){_COUNT} $", match.start())
    try:
        start, low, high = _counted(counted, source) if counted else (-1, 0, 0)
    except ValueError:
        start = -1
    if start >= 0 and (source.folded.startswith("the ", start) or source.folded.endswith("hundred and ", 0, start)):
        return None
    if start < 0:
        before = source.word_before(match.start())
        if (
            not match["plural"]
            or before[-1:].isdigit()
            or before in ("hundred", "thousand", "million", "billion", "of")
        ):
            return None
        start, low, high = match.start(), *_VAGUE_COUNTS["some"]
    if unit in _WEEKDAYS:
        nearest = beside(weekly(_WEEKDAYS[unit]), source.today, sign)[0]
        first, last = sorted(nearest + sign * (int(count) - 1) * WEEK for count in (low, high))
        return _Find(start, match.end(), (first, last + DAY), relative=True)
    half = 0.5 if match["half"] else 0
    low, high = sorted((sign * (low + half), sign * (high + half)))
    return _Find(start, match.end(), about(source.today, unit, low, high), relative=True)


def _within(match: re.Match[str], source: _Source) -> _Find | None:
    """Reads "the last ten days", "in two weeks"."""
    which, unit = match["which"], match["unit"]
    low, high = _count(match["count"])
    if match["count"] == "the" or source.word_after(match.end()) in ("of", "ago", "before", "after"):
        return None
    if which in _STEPS:
        if source.word_before(match.start()) in _OWNERS:
            return None
        return _relative(match, rolling(source.today, unit, _STEPS[which] * high))
    # "I read it in two days" and "the hours in a day" are durations.
    tense = source.tense(*match.span())
    if tense < 0 or (tense == 0 and match["count"] in ("a", "one") and unit == "day"):
        return None
    return _relative(
        match, about(source.today, unit, low, high) if which == "in" else rolling(source.today, unit, high)
    )


def _dated(
    start: int, tail: re.Match[str], in_year: Callable[[int], Days], source: _Source, *, weak: bool = False
) -> _Find:
    """A find that ends with `_WHICH_YEAR`."""
    if year := tail["year"]:
        return _Find(start, tail.end(), in_year(_full_year(year.lstrip("'"), source.today)))
    if tail["which"]:
        return _Find(start, tail.end(), in_year(source.today.year + _STEPS[tail["which"]]), relative=True)
    return source.guessed(start, tail.end(), yearly(in_year), weak=weak)


def _full_year(digits: str, today: date) -> int:
    if len(digits) > 2:
        return int(digits)
    latest = today.year + 20
    return latest - (latest - int(digits)) % 100


_DAYS_BEFORE = rf"{_ALONE}(?:(\d\d?){_ORDINAL}?{_UNTIL}(?:the )?)?(\d\d?)({_ORDINAL})?(?: of | |-)?$"
_DAYS_AFTER = rf"(?: (?:the )?|-)(\d\d?)({_ORDINAL})?(?:{_UNTIL}(\d\d?){_ORDINAL}?)?{_ENDS}(?!\s?[ap]m\b)"


def _month(match: re.Match[str], source: _Source) -> _Find | None:
    name, (start, end), folded = match[1], match.span(), source.folded
    if name not in _MONTHS:
        return None
    if len(name) <= 4 and name not in ("may", "june", "july") and folded[end : end + 1] == ".":
        end += folded[end + 1 : end + 3].strip(" ,")[:1].isdigit()
    lead = source.word_before(start)
    if (lead[:1].isdigit() or lead == "of") and (days := source.ending_at(_DAYS_BEFORE, start)):
        find = _day_of_month(match, days, days.start(), end, source)
        if find:
            return find
    if any(map(str.isdigit, folded[end + 1 : end + 6])) and (days := _compiled(_DAYS_AFTER).match(folded, end)):
        return _day_of_month(match, days, start, days.end(), source)
    tail = _year_after(end, source)
    weak = not (name in _PLAIN_MONTHS or lead in _LEADS_TO_A_TIME)
    if tail.end() == end and (lead in _HABITS or not _is_a_time(name, start, end, source)):
        return None
    return _dated(start, tail, lambda year: _named_months(name, year), source, weak=weak)


def _year_after(position: int, source: _Source) -> re.Match[str]:
    match = _compiled(_WHICH_YEAR).match(source.folded, position)
    assert match, "every part of the pattern is optional"
    return match


def _day_of_month(name: re.Match[str], days: re.Match[str], start: int, end: int, source: _Source) -> _Find | None:
    month, lead = _MONTHS[name[1]], source.word_before(start)
    numbers = [int(group) for group in days.groups() if group and group.isdigit()]
    first, last = numbers[0], numbers[-1]
    if first > last:
        # "28 May to 2 June": the other number belongs to the neighbouring date.
        if start < name.start():
            first, start = last, days.start(2)
        else:
            last, end = first, max(days.end(1), days.end(2))
    tail = _year_after(end, source)
    if tail.end() == end:
        plain = not any(group and group.isalpha() for group in days.groups()) and lead not in _LEADS_TO_A_DAY
        verb = name[1] in ("may", "march", "mar", "dec", "sep") and source.text[name.start()].islower()
        if lead in _LABELS or lead in _HABITS or (plain and verb):
            return None
        if (
            source.word_after(end) in _MEASURES
            if start == name.start()
            else not _is_a_time(name[1], *name.span(), source)
        ):
            return None
    return _dated(start, tail, lambda year: (date(year, month, first), date(year, month, last) + DAY), source)


def _season(match: re.Match[str], source: _Source) -> _Find | None:
    name, (start, end) = match[0], match.span()
    tail, lead = _year_after(end, source), source.word_before(start)
    weak = lead not in _LEADS_TO_A_TIME
    if lead == "the":
        weak = source.word_before(max(0, start - 4)) not in {"over", "for", *_LEADS_TO_A_TIME}
    if tail.end() == end:
        other_sense = name in ("fall", "spring") and source.word_after(end) == "of"
        if other_sense or lead in _HABITS or not _is_a_time(name, start, end, source):
            return None
    return _dated(start, tail, lambda year: _named_months(name, year), source, weak=weak)


def _quarter(match: re.Match[str], source: _Source) -> _Find:
    tail, month = _year_after(match.end(), source), 3 * int(match["number"]) - 2
    if match["year"]:
        return _Find(*match.span(), months_from(int(match["year"]), month, 3))
    weak = source.word_before(match.start()) not in {"for", "by", *_LEADS_TO_A_TIME}
    return _dated(match.start(), tail, lambda year: months_from(year, month, 3), source, weak=weak)


def _numeric(match: re.Match[str], source: _Source) -> _Find | None:
    first, mark, second, third = match.groups()
    if source.word_before(match.start()) in _LABELS:
        return None
    if len(first) == 4 and len(third) <= 2:
        # 2023.1.2 is how some programs number their versions.
        if mark == "." and len(second + third) < 4:
            return None
        year, month, day = int(first), int(second), int(third)
    elif len(first) <= 2 and (len(third) == 4 or (len(third) == 2 and mark == "/")):
        year, (month, day) = _full_year(third, source.today), sorted((int(first), int(second)))
        if month < day <= 12 or (mark == "." and len(first + second) < 4):
            return None
    else:
        return None
    return _Find(*match.span(), days_from(date(year, month, day))) if 1500 <= year < 2200 else None


def _year(match: re.Match[str], source: _Source) -> _Find | None:
    if source.word_after(match.end()) in _MEASURES or int(match[0]) > max(source.today.year, 2020) + 20:
        return None
    weak = source.word_before(match.start()) not in _LEADS_TO_A_YEAR
    return _Find(*match.span(), months_from(int(match[0]), 1, 12), weak=weak)


_NEAR = "(?P<which>last|past|previous|this|current|next|coming|upcoming)"
_SPANS = "week weekend fortnight month quarter season year decade"
_UNITS = "day days night nights week weeks weekends fortnight month months quarters year years decade decades"
_RULES = (
    _Rule((" ".join(_NAMED_DAYS),), rf"\b(?:{'|'.join(_NAMED_DAYS)})\b", _named_day),
    _Rule(
        ("morning afternoon evening night day", "this last other"),
        r"\b(?:(?P<which>this|last) (?:morning|afternoon|evening|night)|(?P<other>the other (?:day|night)))\b",
        _part_of_a_day,
    ),
    _Rule(
        (" ".join([_SPANS, "day", *_SEASONS, *_MONTHS]), " ".join(_STEPS)),
        rf"\b(?:(?P<the>the )|this (?=past|last|next|coming|upcoming))?{_NEAR} (?P<unit>[a-z]+)\b(?!-)",
        _near_unit,
    ),
    _Rule(
        (f"{_SPANS} day night", "before after", "last next yesterday tomorrow"),
        rf"\b(?:the )?{_UNIT} (?:before (?:last|yesterday)|(?P<after>after) (?:next|tomorrow))\b"
        r"(?! (?:week|month|year))",
        _two_away,
    ),
    _Rule(
        (" ".join(_WEEKDAYS),),
        rf"\b(?:(?P<week_first>last|this|next) week,? (?:on )?|(?:this )?{_NEAR} )?(?P<name>{_WEEKDAY})\b"
        r"(?: (?:of )?(?P<week>last|this|next) week\b)?",
        _weekday,
    ),
    _Rule(
        ("ago back now", f"{_UNITS} {' '.join(f'{name}s' for name in _WEEKDAYS if name.endswith('day'))}"),
        r"\b(?P<unit>[a-z]*day|night|weekend|week|fortnight|month|quarter|year|decade)"
        r"(?P<plural>s)?(?P<half> and a half)?(?: or so)? (?P<way>ago|back|from now)\b",
        _ago,
    ),
    _Rule(
        (_UNITS, "in within last past previous next coming"),
        rf"\b(?P<which>in|within|last|past|previous|next|coming) (?:about )?{_COUNT} {_UNIT}s?\b",
        _within,
    ),
    _Rule((" ".join(_MONTHS),), r"\b((?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*)\b", _month),
    _Rule((" ".join(_SEASONS),), rf"\b(?:{'|'.join(_SEASONS)})\b", _season),
    _Rule(("q0",), rf"\b(?:(?P<year>{_YEAR})[-\s])?q(?P<number>[1-4])\b", _quarter),
    _Rule(
        ("0000 00",),
        rf"(?=\d){_ALONE}(\d{{1,4}})([-/.])(\d\d?)\2(\d{{1,4}})(?:(?=t\d)|(?!\w|[-.]\d(?!\d{{3}}-))(?!/\d))",
        _numeric,
    ),
    _Rule(
        ("0000",),
        rf"(?=[12])(?:{_ALONE}|(?<=mid-)|(?<=\s\d{{4}}-))(?:19|20)\d\d{_ENDS}(?!-(?!(?:19|20)\d\d\b)\w)",
        _year,
    ),
)
_KEY_GROUPS = [[frozenset(group.encode().split()) for group in rule.keys] for rule in _RULES]
_KEYS = frozenset(key for groups in _KEY_GROUPS for group in groups for key in group)


@lru_cache(maxsize=1024)
def _rules_for(keys: frozenset[bytes]) -> tuple[_Rule, ...]:
    pairs = zip(_RULES, _KEY_GROUPS, strict=True)
    return tuple(rule for rule, groups in pairs if not any(map(keys.isdisjoint, groups)))


_HAN_DIGITS = _numbered("零|〇 一 二|两|兩 三 四 五 六 七 八 九")
_HAN_UNITS = {"天": "day", "日": "day", "周": "week", "週": "week", "星": "week", "礼": "week", "禮": "week"}
_HAN_UNITS |= {"月": "month", "季": "quarter", "年": "year"}
_HAN_STEPS = _numbered("大前 前|上上 昨|去|上 今|本|这|這 明|下 后|後|下下 大后|大後", first=-3)
_HAN_NUMERAL = "[0-9０-９零〇一二两兩三四五六七八九十百]"
_HAN_WEEK = "(?:周|週|星期|礼拜|禮拜)"
_HAN_UNIT = rf"(?P<unit>天|日|{_HAN_WEEK}|(?<=[个個半])月|年)"
_HAN_COUNT = rf"(?<!{_HAN_NUMERAL}|[.千万])(?P<count>{_HAN_NUMERAL}{{1,4}}|[几幾半])\s?[个個]?(?P<half>半)?多?"
_HAN_DAY = rf"\s?(?P<day>{_HAN_NUMERAL}{{1,3}})\s?[日号號]"


def _han_number(numeral: str) -> int:
    total = digits = 0
    for char in numeral:
        if char in "十百":
            total, digits = total + (digits or 1) * (10 if char == "十" else 100), 0
        else:
            digits = digits * 10 + (_HAN_DIGITS[char] if char in _HAN_DIGITS else int(char))
    return total + digits


def _han_named(match: re.Match[str], source: _Source) -> _Find:
    unit = "year" if match[2] == "年" else "day"
    return _relative(match, whole(unit, source.today, _HAN_STEPS[match[1]]))


def _han_week(match: re.Match[str], source: _Source) -> _Find | None:
    which, name = match["which"], match["day"]
    if not name:
        return _relative(match, whole("week", source.today, _HAN_STEPS[which])) if which else None
    weekday, length = (5, 2) if name == "末" else (6 if name in "日天" else _han_number(name) - 1, 1)
    if which:
        return _relative(match, days_from(whole("week", source.today, _HAN_STEPS[which])[0] + weekday * DAY, length))
    again = weekly(weekday, length)
    return _Find(*match.span(), again(source.today, _han_looks_ahead(match)), True, again)


def _han_looks_ahead(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 12) : match.start()].rpartition("。")[2]
    after = match.string[match.end() : match.end() + 3]
    return any(sign in before for sign in ("将", "將", "打算", "计划", "准备", "提醒")) or after.startswith(
        ("要", "将", "会")
    )


def _han_month(match: re.Match[str], source: _Source) -> _Find:
    days = whole(_HAN_UNITS[match["unit"][0]], source.today, _HAN_STEPS[match["which"]])
    return _relative(match, days_from(days[0].replace(day=_han_number(match["day"]))) if match["day"] else days)


def _han_count(match: re.Match[str]) -> tuple[float, float]:
    count = match["count"]
    if count in "几幾":
        return _VAGUE_COUNTS["few"]
    # Two digits side by side, as in 两三天, are a range.
    if len(count) == 2 and all(char in _HAN_DIGITS for char in count):
        return _HAN_DIGITS[count[0]], max(_HAN_DIGITS[char] for char in count)
    value = 0.5 if count == "半" else _han_number(count) + (0.5 if match["half"] else 0)
    return value, value


def _han_ago(match: re.Match[str], source: _Source) -> _Find | None:
    (low, high), unit = _han_count(match), _HAN_UNITS[match["unit"][0]]
    # 2024年前 and 9日前 set a deadline.
    if match["unit"] == "日" or (unit == "year" and high > 999):
        return None
    return _relative(match, about(source.today, unit, *((-high, -low) if match["way"] == "前" else (low, high))))


def _han_within(match: re.Match[str], source: _Source) -> _Find:
    sign = 1 if match["way"] in ("未来", "未來", "接下来") else -1
    return _relative(match, rolling(source.today, _HAN_UNITS[match["unit"][0]], sign * _han_count(match)[1]))


def _han_date(match: re.Match[str], source: _Source) -> _Find | None:
    def in_year(year: int) -> Days:
        if not match["month"]:
            return months_from(year, 1, 12)
        first = date(year, _han_number(match["month"]), _han_number(match["day"] or "1"))
        return days_from(first) if match["day"] else months_from(year, first.month)

    if match["year"]:
        year = _han_number(match["year"])
        return _Find(*match.span(), in_year(year)) if 1500 <= year < 2200 else None
    if match["which"]:
        return _relative(match, in_year(source.today.year + _HAN_STEPS[match["which"]]))
    again = yearly(in_year)
    return _Find(*match.span(), again(source.today, _han_looks_ahead(match)), again=again)


# Chinese has no spaces: the look-behinds keep 前天 out of 以前天天 and 上周 out of 马上周末.
_HAN_NEAR = "(?<![马馬晚早以线線楼樓一])(?P<which>上上|下下|[上下本这這])[个個]?"
_HAN_NAMED = (
    "((?<![以之目提如然最此])大?[前后後](?=[天年])|(?<![过過失])去(?=年)|昨"
    "|(?<![如当至])今|(?<![聪文])明)([天日晚早夜年])"
)
_CHINESE_RULES = (
    _Rule(("天日晚早夜年", "前后後去昨今明"), _HAN_NAMED, _han_named),
    _Rule(
        ("周週期拜",),
        rf"(?<![每个個0-9一两三四])(?:{_HAN_NEAR})?{_HAN_WEEK}(?![期围边])"
        "(?P<day>[一二三四五六日天末](?![次直起共定些般]))?",
        _han_week,
    ),
    _Rule(("月季", "上下本这這"), rf"{_HAN_NEAR}(?P<unit>月|季度)(?:{_HAN_DAY})?", _han_month),
    _Rule(("前后後",), rf"{_HAN_COUNT}{_HAN_UNIT}[以之]?(?P<way>[前后後])", _han_ago),
    _Rule(
        ("近过過未接前",),
        rf"(?P<way>最?近|[过過]去|未[来來]|接下来|前(?=[几幾两]天))的?\s?{_HAN_COUNT}{_HAN_UNIT}",
        _han_within,
    ),
    _Rule(
        ("年月",),
        rf"(?<!{_HAN_NUMERAL})(?=.{{1,5}}[年月])(?:(?P<year>{_HAN_NUMERAL}{{4}})\s?年"
        rf"|(?P<which>[前去今明后後])年(?=\s?{_HAN_NUMERAL})"
        rf"|(?={_HAN_NUMERAL}{{1,2}}\s?月))(?:\s?(?P<month>{_HAN_NUMERAL}{{1,2}})\s?月份?(?:{_HAN_DAY})?)?",
        _han_date,
    ),
)
_CHINESE_KEYS = frozenset("天日晚早夜年周週期拜月季")


def _chinese_rules_for(text: str) -> tuple[_Rule, ...]:
    return tuple(rule for rule in _CHINESE_RULES if all(any(key in text for key in group) for group in rule.keys))


_PART = (
    rf"\b(?:(?P<third>early|mid|late)[-\s](?:in )?|(?P<edge>beginning|start|middle|end) of "
    rf"|(?P<nth>{'|'.join(_ORDINALS)}) (?:(?P<count>two|three|few|\d) )?(?P<unit>[a-z]+?)s? (?:of|in) )(?:the )?$"
)
_OFFSET = (
    rf"\b(?:(?:{_COUNT}|last) )?(?P<unit>[a-z]*day|night|weekend|week|month|year)s? (?P<way>before|after) (?:the )?$"
)
_LEADS_TO_A_PART = _words("early mid late of in the")


def _extended(finds: list[_Find], source: _Source) -> list[_Find]:
    """Finds that do not overlap, each with the words before it that narrow or move it."""
    longest = _without_overlaps(finds)
    for index, find in enumerate(longest):
        try:
            longest[index] = _offset(_part(find, source), source)
        except (OverflowError, ValueError):
            continue
    return _without_overlaps(longest)


def _without_overlaps(finds: list[_Find]) -> list[_Find]:
    kept: list[_Find] = []
    for find in sorted(finds, key=lambda find: (find.start, -find.end)):
        if not kept or kept[-1].end <= find.start:
            kept.append(find)
        elif find.end - find.start > kept[-1].end - kept[-1].start:
            kept[-1] = find
    return kept


def _changed(find: _Find, start: int, change: Callable[[Days], Days]) -> _Find:
    again = find.again
    changed: Recurring | None = (lambda day, ahead: change(again(day, ahead))) if again else None
    return _Find(start, find.end, change(find.days), find.relative, changed)


def _part(find: _Find, source: _Source) -> _Find:
    """Reads "early May", "the second week of June"."""
    lead = source.word_before(find.start)
    if (find.days[1] - find.days[0]).days < 7 or not (lead in _LEADS_TO_A_PART or lead.endswith("-")):
        return find
    nearby = source.folded[max(0, find.start - 12) : find.start]
    is_likely = lead not in ("in", "the") or any(word in nearby for word in ("ly ", "te ", "of ", "eek", "day "))
    match = source.ending_at(_PART, find.start) if is_likely else None
    if not match:
        return find
    if third := match["third"] or match["edge"]:
        return _changed(find, match.start(), lambda days: slice_of(days, _THIRDS[third], 3))
    unit, index = match["unit"], _ORDINALS[match["nth"]]
    if unit in ("half", "quarter") and index < (parts := 2 if unit == "half" else 4):
        return _changed(find, match.start(), lambda days: slice_of(days, index % parts, parts))
    shapes = {"day": (None, 1), "week": (None, 7), "weekend": (5, 2)}
    if unit not in shapes and unit not in _WEEKDAYS:
        return find
    weekday, length = shapes.get(unit) or (_WEEKDAYS[unit], 1)
    if match["count"] and weekday is None:
        length *= int(_count(match["count"])[1])
    return _changed(find, match.start(), lambda days: nth_in(days, index, weekday, length))


def _offset(find: _Find, source: _Source) -> _Find:
    """Reads "the Friday before 3 May", "two days after 3 May"."""
    lead = source.word_before(find.start)
    if lead == "the":
        lead = source.word_before(max(0, find.start - 4))
    match = source.ending_at(_OFFSET, find.start) if lead in ("before", "after") and not find.weak else None
    if not match:
        return find
    unit, sign = match["unit"], -1 if match["way"] == "before" else 1
    if unit.endswith("day") and unit != "day" and unit not in _WEEKDAYS:
        return find
    try:
        start, low, high = _counted(match, source) if match["count"] else (match.start(), 1, 1)
    except ValueError:
        start, low, high = match.start("unit"), 1, 1

    def change(days: Days) -> Days:
        edge = days[0] if sign < 0 else days[1] - DAY
        if unit in _WEEKDAYS or unit == "weekend":
            again = weekly(_WEEKDAYS.get(unit, 5), 1 + (unit == "weekend"))
            return beside(again, edge + sign * (int(low) - 1) * WEEK, sign)
        if high == 1 and match["count"] not in ("a", "one", "1"):
            first, end = rolling(edge, unit, sign)
            return (first, edge) if sign < 0 else (edge + DAY, end)
        return about(edge, unit, *sorted((sign * low, sign * high)))

    return _changed(find, start, change)


_RANGE_WORDS = _words("- to until till through thru 到 至 ~")


def _joined(finds: list[_Find], source: _Source) -> list[_Find]:
    joined: list[_Find] = []
    for find in finds:
        try:
            both = _join(joined[-1], find, source) if joined and find.start - joined[-1].end < 16 else None
        except (OverflowError, ValueError):
            both = None
        if both:
            joined[-1] = both
        elif find.weak and joined and _continues_a_list(joined[-1], find, source):
            joined.append(find._replace(weak=False))
        else:
            joined.append(find)
    return joined


def _continues_a_list(first: _Find, second: _Find, source: _Source) -> bool:
    """As April does in "in March or April", and 2020 in "in 2019 and 2020"."""
    if first.weak or second.start - first.end > 6 or first.relative:
        return False
    same_size = abs((first.days[1] - first.days[0]) - (second.days[1] - second.days[0])).days <= 3
    return same_size and source.folded[first.end : second.start].strip(", ") in ("and", "or")


def _join(first: _Find, second: _Find, source: _Source) -> _Find | None:
    gap = source.text[first.end : second.start].lower().replace("–", "-").replace(" the ", " ").strip()
    if gap in ("", ",", "(", ", the"):
        # In "Friday, 3 May" the date says which Friday.
        if first.relative and first.again and not second.relative and second.days[1] - second.days[0] == DAY:
            return second._replace(start=first.start)
        if second.relative and second.again and not first.relative and first.days[1] - first.days[0] == DAY:
            return first
    lead = source.word_before(first.start)
    if gap not in _RANGE_WORDS and (gap, lead) != ("and", "between"):
        return None
    # "April to June" could be two people, but "April-June" could not.
    is_dashed = gap != "to" and first.again is not None and not first.relative
    if first.weak and second.weak and lead not in ("from", "between") and not is_dashed:
        return None
    start, end = first.days[0], second.days[1]
    if second.again:
        end = second.again(start, True)[1]
    elif first.again:
        start = first.again(second.days[0], False)[0]
    if start >= end:
        return None
    again = first.again if second.again else None
    return _Find(first.start, second.end, (start, end), first.relative or second.relative, again)
