"""Joins neighbouring finds into ranges, and keeps weak ones that continue a list."""

from limpet._text.periods.finds import Find, Source
from limpet._text.periods.stretches import DAY
from limpet._text.periods.vocabulary import word_set

_RANGE_WORDS = word_set("- to until till through thru 到 至 ~")


def with_ranges(finds: list[Find], source: Source) -> list[Find]:
    joined: list[Find] = []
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


def _continues_a_list(first: Find, second: Find, source: Source) -> bool:
    """As April does in "in March or April", and 2020 in "in 2019 and 2020"."""
    if first.weak or second.start - first.end > 6 or first.relative:
        return False
    same_size = abs((first.days[1] - first.days[0]) - (second.days[1] - second.days[0])).days <= 3
    return same_size and source.folded[first.end : second.start].strip(", ") in ("and", "or")


def _join(first: Find, second: Find, source: Source) -> Find | None:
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
    return Find(first.start, second.end, (start, end), first.relative or second.relative, again)
