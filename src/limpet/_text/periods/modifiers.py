"""The words before a find that narrow or move it: "early", "the week before"."""

from collections.abc import Callable

from limpet._text.periods.counts import count_bounds, read_count
from limpet._text.periods.finds import Find, Source
from limpet._text.periods.stretches import DAY, WEEK, Days, Recurring, about, beside, nth_in, rolling, slice_of, weekly
from limpet._text.periods.vocabulary import COUNT, ORDINALS, THIRDS, WEEKDAYS, word_set

_PART = (
    rf"\b(?:(?P<third>early|mid|late)[-\s](?:in )?|(?P<edge>beginning|start|middle|end) of "
    rf"|(?P<nth>{'|'.join(ORDINALS)}) (?:(?P<count>two|three|few|\d) )?(?P<unit>[a-z]+?)s? (?:of|in) )(?:the )?$"
)
_OFFSET = (
    rf"\b(?:(?:{COUNT}|last) )?(?P<unit>[a-z]*day|night|weekend|week|month|year)s? (?P<way>before|after) (?:the )?$"
)
_LEADS_TO_A_PART = word_set("early mid late of in the")


def with_modifiers(finds: list[Find], source: Source) -> list[Find]:
    """Finds that do not overlap, each with the words before it that narrow or move it."""
    longest = _without_overlaps(finds)
    for index, find in enumerate(longest):
        try:
            longest[index] = _offset(_part(find, source), source)
        except (OverflowError, ValueError):
            continue
    return _without_overlaps(longest)


def _without_overlaps(finds: list[Find]) -> list[Find]:
    kept: list[Find] = []
    for find in sorted(finds, key=lambda find: (find.start, -find.end)):
        if not kept or kept[-1].end <= find.start:
            kept.append(find)
        elif find.end - find.start > kept[-1].end - kept[-1].start:
            kept[-1] = find
    return kept


def _changed(find: Find, start: int, change: Callable[[Days], Days]) -> Find:
    again = find.again
    changed: Recurring | None = (lambda day, ahead: change(again(day, ahead))) if again else None
    return Find(start, find.end, change(find.days), find.relative, changed)


def _part(find: Find, source: Source) -> Find:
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
        return _changed(find, match.start(), lambda days: slice_of(days, THIRDS[third], 3))
    unit, index = match["unit"], ORDINALS[match["nth"]]
    if unit in ("half", "quarter") and index < (parts := 2 if unit == "half" else 4):
        return _changed(find, match.start(), lambda days: slice_of(days, index % parts, parts))
    shapes = {"day": (None, 1), "week": (None, 7), "weekend": (5, 2)}
    if unit not in shapes and unit not in WEEKDAYS:
        return find
    weekday, length = shapes.get(unit) or (WEEKDAYS[unit], 1)
    if match["count"] and weekday is None:
        length *= int(count_bounds(match["count"])[1])
    return _changed(find, match.start(), lambda days: nth_in(days, index, weekday, length))


def _offset(find: Find, source: Source) -> Find:
    """Reads "the Friday before 3 May", "two days after 3 May"."""
    lead = source.word_before(find.start)
    if lead == "the":
        lead = source.word_before(max(0, find.start - 4))
    match = source.ending_at(_OFFSET, find.start) if lead in ("before", "after") and not find.weak else None
    if not match:
        return find
    unit, sign = match["unit"], -1 if match["way"] == "before" else 1
    if unit.endswith("day") and unit != "day" and unit not in WEEKDAYS:
        return find
    try:
        start, low, high = read_count(match, source) if match["count"] else (match.start(), 1, 1)
    except ValueError:
        start, low, high = match.start("unit"), 1, 1

    def change(days: Days) -> Days:
        edge = days[0] if sign < 0 else days[1] - DAY
        if unit in WEEKDAYS or unit == "weekend":
            again = weekly(WEEKDAYS.get(unit, 5), 1 + (unit == "weekend"))
            return beside(again, edge + sign * (int(low) - 1) * WEEK, sign)
        if high == 1 and match["count"] not in ("a", "one", "1"):
            first, end = rolling(edge, unit, sign)
            return (first, edge) if sign < 0 else (edge + DAY, end)
        return about(edge, unit, *sorted((sign * low, sign * high)))

    return _changed(find, start, change)
