"""The rules for Chinese phrases. Imported only for a text that may hold one."""

import re
from datetime import date

from limpet._text.periods.finds import Find, Rule, Source, relative_find
from limpet._text.periods.stretches import DAY, Days, about, days_from, months_from, rolling, weekly, whole, yearly
from limpet._text.periods.vocabulary import VAGUE_COUNTS, numbered

_HAN_DIGITS = numbered("零|〇 一 二|两|兩 三 四 五 六 七 八 九")
_HAN_UNITS = {"天": "day", "日": "day", "周": "week", "週": "week", "星": "week", "礼": "week", "禮": "week"}
_HAN_UNITS |= {"月": "month", "季": "quarter", "年": "year"}
_HAN_STEPS = numbered("大前 前|上上 昨|去|上 今|本|这|這 明|下 后|後|下下 大后|大後", first=-3)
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


def _han_named(match: re.Match[str], source: Source) -> Find:
    unit = "year" if match[2] == "年" else "day"
    return relative_find(match, whole(unit, source.today, _HAN_STEPS[match[1]]))


def _han_week(match: re.Match[str], source: Source) -> Find | None:
    which, name = match["which"], match["day"]
    if not name:
        return relative_find(match, whole("week", source.today, _HAN_STEPS[which])) if which else None
    weekday, length = (5, 2) if name == "末" else (6 if name in "日天" else _han_number(name) - 1, 1)
    if which:
        return relative_find(
            match, days_from(whole("week", source.today, _HAN_STEPS[which])[0] + weekday * DAY, length)
        )
    again = weekly(weekday, length)
    return Find(*match.span(), again(source.today, _han_looks_ahead(match)), True, again)


def _han_looks_ahead(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 12) : match.start()].rpartition("。")[2]
    after = match.string[match.end() : match.end() + 3]
    return any(sign in before for sign in ("将", "將", "打算", "计划", "准备", "提醒")) or after.startswith(
        ("要", "将", "会")
    )


def _han_month(match: re.Match[str], source: Source) -> Find:
    days = whole(_HAN_UNITS[match["unit"][0]], source.today, _HAN_STEPS[match["which"]])
    return relative_find(match, days_from(days[0].replace(day=_han_number(match["day"]))) if match["day"] else days)


def _han_count(match: re.Match[str]) -> tuple[float, float]:
    count = match["count"]
    if count in "几幾":
        return VAGUE_COUNTS["few"]
    # Two digits side by side, as in 两三天, are a range.
    if len(count) == 2 and all(char in _HAN_DIGITS for char in count):
        return _HAN_DIGITS[count[0]], max(_HAN_DIGITS[char] for char in count)
    value = 0.5 if count == "半" else _han_number(count) + (0.5 if match["half"] else 0)
    return value, value


def _han_ago(match: re.Match[str], source: Source) -> Find | None:
    (low, high), unit = _han_count(match), _HAN_UNITS[match["unit"][0]]
    # 2024年前 and 9日前 set a deadline.
    if match["unit"] == "日" or (unit == "year" and high > 999):
        return None
    return relative_find(match, about(source.today, unit, *((-high, -low) if match["way"] == "前" else (low, high))))


def _han_within(match: re.Match[str], source: Source) -> Find:
    sign = 1 if match["way"] in ("未来", "未來", "接下来") else -1
    return relative_find(match, rolling(source.today, _HAN_UNITS[match["unit"][0]], sign * _han_count(match)[1]))


def _han_date(match: re.Match[str], source: Source) -> Find | None:
    def in_year(year: int) -> Days:
        if not match["month"]:
            return months_from(year, 1, 12)
        first = date(year, _han_number(match["month"]), _han_number(match["day"] or "1"))
        return days_from(first) if match["day"] else months_from(year, first.month)

    if match["year"]:
        year = _han_number(match["year"])
        return Find(*match.span(), in_year(year)) if 1500 <= year < 2200 else None
    if match["which"]:
        return relative_find(match, in_year(source.today.year + _HAN_STEPS[match["which"]]))
    again = yearly(in_year)
    return Find(*match.span(), again(source.today, _han_looks_ahead(match)), again=again)


# Chinese has no spaces: the look-behinds keep 前天 out of 以前天天 and 上周 out of 马上周末.
_HAN_NEAR = "(?<![马馬晚早以线線楼樓一])(?P<which>上上|下下|[上下本这這])[个個]?"
_HAN_NAMED = (
    "((?<![以之目提如然最此])大?[前后後](?=[天年])|(?<![过過失])去(?=年)|昨"
    "|(?<![如当至])今|(?<![聪文])明)([天日晚早夜年])"
)
_CHINESE_RULES = (
    Rule(("天日晚早夜年", "前后後去昨今明"), _HAN_NAMED, _han_named),
    Rule(
        ("周週期拜",),
        rf"(?<![每个個0-9一两三四])(?:{_HAN_NEAR})?{_HAN_WEEK}(?![期围边])"
        "(?P<day>[一二三四五六日天末](?![次直起共定些般]))?",
        _han_week,
    ),
    Rule(("月季", "上下本这這"), rf"{_HAN_NEAR}(?P<unit>月|季度)(?:{_HAN_DAY})?", _han_month),
    Rule(("前后後",), rf"{_HAN_COUNT}{_HAN_UNIT}[以之]?(?P<way>[前后後])", _han_ago),
    Rule(
        ("近过過未接前",),
        rf"(?P<way>最?近|[过過]去|未[来來]|接下来|前(?=[几幾两]天))的?\s?{_HAN_COUNT}{_HAN_UNIT}",
        _han_within,
    ),
    Rule(
        ("年月",),
        rf"(?<!{_HAN_NUMERAL})(?=.{{1,5}}[年月])(?:(?P<year>{_HAN_NUMERAL}{{4}})\s?年"
        rf"|(?P<which>[前去今明后後])年(?=\s?{_HAN_NUMERAL})"
        rf"|(?={_HAN_NUMERAL}{{1,2}}\s?月))(?:\s?(?P<month>{_HAN_NUMERAL}{{1,2}})\s?月份?(?:{_HAN_DAY})?)?",
        _han_date,
    ),
)


def rules_for(text: str) -> tuple[Rule, ...]:
    return tuple(rule for rule in _CHINESE_RULES if all(any(key in text for key in group) for group in rule.keys))
