"""Turns from JSONL, under the field names that chat programs commonly use."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import tzinfo

from limpet import _limits
from limpet._text.moments import moment_as_written, parse_moment
from limpet._transfer.json_lines import BadLine, Values, read_values
from limpet.errors import InvalidInputError
from limpet.types import Turn

__all__ = ["BadLine", "TurnLine", "read_turns"]

# In order of preference, and without case or separators: `sessionid` stands for `session_id` and `sessionId`.
_TEXT = ("text", "content", "message", "body")
_SPEAKER = ("speaker", "role", "author", "sender", "from", "name")
_AT = ("at", "timestamp", "createdat", "createtime", "datetime", "time", "date", "ts")
_REF = ("ref", "id", "uuid", "messageid")
_CONVERSATION = ("conversation", "conversationid", "session", "sessionid", "thread", "threadid", "chatid")
_TURNS = ("messages", "turns", "chatmessages", "conversation", "conversations")

_ROLES = ("user", "assistant", "system", "tool")
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_DEEPEST = 4
_SEPARATORS = re.compile(r"[\s_-]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_TIME_OF_DAY = re.compile(r"\s*\d\d?:\d\d")

_Fields = dict[str, object]


@dataclass(frozen=True)
class TurnLine:
    """A turn and where it was read. `zoneless` is true if it has a time that named no zone."""

    line: int
    conversation: str | None
    turn: Turn
    zoneless: bool


@dataclass(frozen=True)
class _Setting:
    """What a turn takes from its place in the file and from the conversation that holds it."""

    line: int
    zone: tzinfo
    conversation: str | None = None
    at: object = None
    depth: int = 0


def read_turns(lines: Iterable[str], zone: tzinfo) -> Iterator[TurnLine | BadLine]:
    """Every turn in order, and at most one problem for each line. Times without a zone are read in `zone`."""
    for values in read_values(lines):
        if isinstance(values, BadLine):
            yield values
        else:
            yield from _with_few_problems(values, zone)


def _with_few_problems(values: Values, zone: tzinfo) -> Iterator[TurnLine | BadLine]:
    """Report once for each line, and only once for a document that has no turns at all."""
    turns: list[TurnLine] = []
    problems: dict[int, tuple[str, int]] = {}
    for line, value in values:
        for found in _read(value, _Setting(line, zone)):
            if isinstance(found, TurnLine):
                turns.append(found)
            else:
                reason, count = problems.get(line, (found.reason, 0))
                problems[line] = (reason, count + 1)
    if len(problems) > 1 and not turns:
        first = min(problems)
        problems = {first: (problems[first][0], sum(count for _, count in problems.values()))}
    bad = [
        BadLine(line, reason if count == 1 else f"{reason} (and {count - 1:,} more could not be read)")
        for line, (reason, count) in problems.items()
    ]
    results: list[TurnLine | BadLine] = [*turns, *bad]
    yield from sorted(results, key=lambda each: each.line)


def _read(value: object, setting: _Setting) -> Iterator[TurnLine | BadLine]:
    try:
        fields = _fields(value)
        held = next((each for name in _TURNS if isinstance(each := fields.get(name), list)), None)
        if held is None or (not held and _first(fields, _TEXT) is not None):
            yield _turn(fields, setting)
        else:
            yield from _conversation(fields, held, setting)
    except InvalidInputError as error:
        yield BadLine(setting.line, str(error))


def _conversation(fields: _Fields, held: list[object], outer: _Setting) -> Iterator[TurnLine | BadLine]:
    if outer.depth == _DEEPEST:
        raise InvalidInputError("the conversations are nested too deeply")
    fields = {name: value for name, value in fields.items() if value is not held}
    conversation = _within(outer.conversation, _name(fields, _CONVERSATION + _REF))
    setting = _Setting(outer.line, outer.zone, conversation, _time(fields, outer), outer.depth + 1)
    for number, value in enumerate(held, 1):
        for found in _read(value, setting):
            yield (BadLine(found.line, f"message {number}: {found.reason}") if isinstance(found, BadLine) else found)


def _turn(fields: _Fields, setting: _Setting) -> TurnLine:
    # Agents' transcripts wrap the message in a record that has its id and time.
    if isinstance(wrapped := fields.get("message"), dict):
        # Several records can share one message's id, so the record's own wins under any name.
        hidden = _REF if _first(fields, _REF) is not None else ()
        inner = {name: value for name, value in _fields(wrapped).items() if name not in hidden}
        fields = inner | {name: value for name, value in fields.items() if name != "message"}
    text = _text(fields)
    at, zoneless = None, False
    if (written := _time(fields, setting)) is not None:
        moment = moment_as_written(written)
        at, zoneless = parse_moment(moment, setting.zone), moment.tzinfo is None
    speaker = _name(fields, _SPEAKER) or "user"
    if speaker.lower() in _ROLES:
        speaker = speaker.lower()
    conversation = _within(setting.conversation, _name(fields, _CONVERSATION))
    return TurnLine(setting.line, conversation, Turn(text, speaker, at, _name(fields, _REF)), zoneless)


def _fields(value: object) -> _Fields:
    """An object's fields under their plain names, less the empty ones."""
    if not isinstance(value, dict):
        raise InvalidInputError(f'expected an object such as {{"text": "..."}}, not {_kind(value)}')
    return {
        _SEPARATORS.sub("", name).lower(): field
        for name, field in reversed(value.items())
        if field is not None and not (isinstance(field, str) and not field.strip())
    }


def _first(fields: _Fields, names: tuple[str, ...]) -> object:
    return next((fields[name] for name in names if name in fields), None)


def _text(fields: _Fields) -> str:
    value = _first(fields, _TEXT)
    if value is None:
        raise InvalidInputError('no text: "text" (or "content" or "message") is missing or empty')
    if isinstance(value, bool):
        raise InvalidInputError(f"the text must be a string, not {_kind(value)}")
    if isinstance(value, dict):
        value = value.get("parts", [value])
    if isinstance(value, list):
        value = "\n".join(filter(None, map(_block_text, value)))
    text = _storable(str(value)) if isinstance(value, str | int | float) else ""
    if not text.strip():
        raise InvalidInputError("no text: the content has no text block")
    if len(text) > _limits.TEXT:
        raise InvalidInputError(f"the text is longer than {_limits.TEXT:,} characters; split it")
    return text


def _block_text(block: object) -> str | None:
    if isinstance(block, dict):
        fields = _fields(block)
        block = fields.get("text") if fields.get("type", "text") in _TEXT_BLOCKS else None
    return block if isinstance(block, str) else None


def _time(fields: _Fields, setting: _Setting) -> object:
    value = _first(fields, _AT)
    if isinstance(value, str) and _TIME_OF_DAY.match(value) and isinstance(day := fields.get("date"), str):
        return value if day == value else f"{day} {value}"
    return setting.at if value is None else value


def _name(fields: _Fields, names: tuple[str, ...]) -> str | None:
    field = next((name for name in names if name in fields), None)
    if field is None:
        return None
    value = fields[field]
    if isinstance(value, dict):
        inner = ("role", "name", "username", "id") if names is _SPEAKER else _REF
        value = _first(_fields(value), inner) or value
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InvalidInputError(f'"{field}" must be a string or a number, not {_kind(value)}')
    # Data frames write the id 7 as 7.0, and a missing one as NaN.
    if isinstance(value, float):
        value = str(value).removesuffix(".0").removeprefix("nan")
    return _short(_storable(str(value)).strip(), f'"{field}"') or None


def _within(outer: str | None, own: str | None) -> str | None:
    if outer and own and outer != own:
        return _short(f"{outer}/{own}", "the conversation's id")
    return outer or own


def _short(name: str, what: str) -> str:
    if len(name) > _limits.NAME:
        raise InvalidInputError(f"{what} is longer than {_limits.NAME} characters")
    return name


def _storable(text: str) -> str:
    # JSON escapes can spell both, such as half of an emoji where a program cut a message short.
    return _SURROGATE.sub("\ufffd", text).replace("\0", "")


def _kind(value: object) -> str:
    kinds = {dict: "an object", list: "a list", str: "a string", bool: "true or false", type(None): "null"}
    return kinds.get(type(value), "a number")
