import io
import json
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limpet import _limits
from limpet._transfer.decoding import decoded_lines
from limpet._transfer.turn_lines import BadLine, TurnLine, read_turns
from limpet.types import Turn

SAMPLE = (Path(__file__).parents[1] / "samples" / "turns.jsonl").read_text(encoding="utf-8")
RECORDS = [json.loads(line) for line in SAMPLE.splitlines()]
ZONE = timezone(timedelta(hours=2))
NOON = datetime(2024, 3, 9, 12, tzinfo=UTC)


def read(text: str) -> list[TurnLine | BadLine]:
    return list(read_turns(decoded_lines(io.BytesIO(text.encode())), ZONE))


def turns(text: str) -> list[tuple[str | None, Turn]]:
    found = read(text)
    assert [each for each in found if isinstance(each, BadLine)] == []
    return [(each.conversation, each.turn) for each in found if isinstance(each, TurnLine)]


def test_the_sample() -> None:
    at = datetime(2026, 3, 2, 9, 15, tzinfo=ZONE)
    first = TurnLine(1, "studio", Turn("The café wants 40 cups, at €12 each.", "Maren", at, "m1"), True)
    assert read(SAMPLE)[0] == first
    assert len(turns(SAMPLE)) == 3


def test_only_text_is_required() -> None:
    assert read('\n{"text": "hi", "at": null, "id": ""}') == [TurnLine(2, None, Turn("hi"), False)]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "hi", "speaker": "assistant", "at": "2024-03-09T12:00Z", "ref": "7", "conversation": "3"},
        {"Content": "hi", "ROLE": "Assistant", "Timestamp": 1709985600, "ID": 7, "sessionId": 3},
        {
            "message": "hi",
            "author": {"role": "assistant"},
            "created_at": 1709985600000,
            "id": 7.0,
            "thread": 3,
        },
        {"text": "hi", "name": "assistant", "date": "2024-03-09", "time": "12:00Z", "id": 7, "session": 3},
        {
            "uuid": "7",
            "conversation_id": "3",
            "time": "2024-03-09 13:00+01:00",
            "message": {"role": "assistant", "content": [{"type": "image"}, {"type": "text", "text": "hi"}]},
        },
    ],
)
def test_other_names_for_the_fields(record: dict[str, object]) -> None:
    assert read(json.dumps(record)) == [TurnLine(1, "3", Turn("hi", "assistant", NOON, "7"), False)]


def test_a_wrapped_message_takes_the_id_of_its_record() -> None:
    record = {"uuid": "own", "message": {"id": "shared", "content": "hi"}}
    assert turns(json.dumps(record)) == [(None, Turn("hi", ref="own"))]


def test_a_line_may_hold_a_conversation() -> None:
    messages = [{"text": "a"}, {"text": "b", "session": 2}, {"text": "c", "session": "c1", "id": 1}]
    assert turns(json.dumps({"id": "c1", "at": "2024-03-09T12:00Z", "messages": messages})) == [
        ("c1", Turn("a", at=NOON)),
        ("c1/2", Turn("b", at=NOON)),
        ("c1", Turn("c", at=NOON, ref="1")),
    ]
    assert [name for name, _ in turns(json.dumps({"turns": messages}))] == [None, "2", "c1"]


def test_bad_messages_of_one_line_are_one_problem() -> None:
    good, bad = read('{"messages": [{"text": "a"}, {}, 3]}')
    assert isinstance(good, TurnLine)
    assert isinstance(bad, BadLine)
    assert bad.reason.startswith("message 2: no text")
    assert "1 more" in bad.reason


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"messages": RECORDS}, indent=2),
        json.dumps({"conversations": [{"turns": RECORDS}]}, indent="\t"),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        "[\n" + ",\n".join(SAMPLE.splitlines()) + "\n]",
        "[" + ",\n".join(SAMPLE.splitlines()) + "]",
        SAMPLE.replace("\n{", "{"),
        SAMPLE.replace("}\n", "},\n"),
        SAMPLE.replace("}\n", ",}\n"),
        f"# exported today\n// by hand\n{SAMPLE}",
        f"```jsonl\n{SAMPLE}```\n",
        f"```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
    ],
    ids=range(13),
)
def test_other_layouts_read_like_jsonl(text: str) -> None:
    assert turns(text) == turns(SAMPLE)


def test_items_of_a_document_keep_their_line_numbers() -> None:
    found = read('\n[\n\n  {"text": "a"},\n  {\n  },\n  {"text": "b"}\n]')
    assert [(type(each), each.line) for each in found] == [(TurnLine, 4), (BadLine, 5), (TurnLine, 7)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (json.dumps(RECORDS, indent=2)[:-40], "not valid JSON"),
        (json.dumps(RECORDS, indent=2)[:-1], "Expecting ']'"),
        (json.dumps([{"price": 1}, {"price": 2}], indent=2), "no text"),
        (json.dumps([1, 2, 3]), "not a number"),
        (json.dumps(["x" * 1_000_000] * 9, indent=2), "one object a line"),
    ],
    ids=range(5),
)
def test_an_unreadable_document_is_one_problem(text: str, reason: str) -> None:
    (problem,) = read(text)
    assert isinstance(problem, BadLine)
    assert reason in problem.reason


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("hello", "not valid JSON"),
        ('{"text": "cut', "not valid JSON"),
        ('{"text": "cut",', "not valid JSON"),
        ("{", "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"turns": [' * 9 + "]}" * 9, "nested too deeply"),
        ('{"text": ' + "9" * 5000 + "}", "too many digits"),
        ('"hello"', "not a string"),
        ('{"text": " "}', "no text"),
        ('{"content": [{"type": "image"}]}', "no text"),
        ('{"text": true}', "must be a string"),
        ('{"text": "a", "at": "01/02/2024"}', "ambiguous"),
        ('{"text": "a", "id": [1]}', '"id" must be'),
        (json.dumps({"text": "a", "speaker": "x" * (_limits.NAME + 1)}), "longer than"),
        (json.dumps({"text": "x" * (_limits.TEXT + 1)}), "longer than"),
    ],
    ids=range(15),
)
def test_reading_goes_on_after_a_bad_line(line: str, reason: str) -> None:
    bad, good = read(line + '\n{"text": "next"}\n')
    assert isinstance(bad, BadLine)
    assert bad.line == 1
    assert reason in bad.reason
    assert good == TurnLine(2, None, Turn("next"), False)


def test_text_is_kept_as_written_but_can_be_stored() -> None:
    assert turns('{"text": " a,}\tb\u2028\\ud83d\\u0000",}') == [(None, Turn(" a,}\tb\u2028\ufffd"))]


NAMES = st.sampled_from(["text", "content", "message", "messages", "parts", "type", "author", "at", "id", "date"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None)
@given(JSON)
def test_any_json_gives_turns_or_at_most_one_problem(value: object) -> None:
    found = read(json.dumps(value))
    assert sum(isinstance(each, BadLine) for each in found) <= 1
    assert all(each.turn.text.strip() for each in found if isinstance(each, TurnLine))
