import contextlib
import gzip
import io
import random
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limpet import _limits
from limpet._transfer.decoding import decode, decoded_lines
from limpet.errors import InvalidInputError

NOTES = Path(__file__).parents[1] / "samples" / "workspace" / "memory"
WESTERN = "# Café\n\n- „Gruß“ costs €12\n"
TEXTS = [
    WESTERN,
    "晚上去上海\n- 一个杯子 🐦\n",
    "一个杯子\n你好\n",
    "你好\nありがとう\n",
    "Привет, мир\nпока\n",
    "ok\n",
    "no final newline",
]


class Pipe(io.RawIOBase):
    """Cannot seek, and gives fewer bytes than it is asked for."""

    def __init__(self, data: bytes, step: int = 1021) -> None:
        self.source = io.BytesIO(data)
        self.step = step

    def read(self, size: int = -1) -> bytes:
        return self.source.read(min(size, self.step))


def streamed(data: bytes) -> list[str]:
    pipe: Any = Pipe(data)
    return list(decoded_lines(pipe))


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_reads_alike_with_or_without_a_mark(text: str, newline: str, mark: str, codec: str) -> None:
    assert decode((mark + text.replace("\n", newline)).encode(codec)) == text


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("codec", ["utf-32-le", "utf-32-be"])
def test_utf32(text: str, codec: str) -> None:
    assert decode(("\ufeff" + text).encode(codec)) == text


@pytest.mark.parametrize("second", ["- The key is in the café\n", "晚上去上海 ok\n", '{"text":"hi"}\n'])
@pytest.mark.parametrize("first", ["# Notes\n", "# Notes!\n", "x\n", "- 青瓷釉料\n", "no final newline"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_utf16_appended_to_utf8_and_the_reverse(first: str, second: str, mark: str) -> None:
    if not first.endswith("\n"):
        second = "\n" + second
    last = "- and back to 釉料\n"
    data = first.encode() + (mark + second).encode("utf-16-le") + last.encode()
    assert decode(data) == first + second + last


def test_the_sample_with_utf16_in_the_middle() -> None:
    assert decode((NOTES / "2026-03-05.md").read_bytes()).split("\n")[4:8] == [
        "## 晚间补记",
        "- Fuse box label redone, café side",
        "",
        "- [2026-03-05 19:30 UTC] The spare van key hangs inside the broom closet.",
    ]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b"\xef\xbb\xbf", ""),
        (WESTERN.encode("cp1252"), WESTERN),
        ("naïve\n".encode() + "café\n".encode("cp1252"), "naïve\ncafé\n"),
        ("青瓷釉料".encode()[:-1], "青瓷釉\ufffd"),
        (b"\xef\xbb\xbfa\n\xef\xbb\xbfb\n", "a\nb\n"),
        (b"a\rb\r\rc\r", "a\nb\n\nc\n"),
        (b"a\r\r\nb\r\nc\n", "a\nb\nc\n"),
        (b"10%\r100%\ndone\n", "10% 100%\ndone\n"),
        ("a\u2028b\x0cc\x85d\n".encode(), "a\u2028b\x0cc\x85d\n"),
        (b"one stray\0 byte\nnext\n", "one stray byte\nnext\n"),
        (b"first line\n\0second line\n", "first line\nsecond line\n"),
        (b"cut off by a crash\n" + b"\0" * 5000, "cut off by a crash\n"),
        (b"from DOS\r\n\x1a", "from DOS\n"),
        (b"\x1b[32mgreen\x1b[0m \x1b[1mbold\x1b[0m", "\x1b[32mgreen\x1b[0m \x1b[1mbold\x1b[0m"),
        (b"\xff\xfea\0\x00\xd8b\0", "a\ufffdb"),
    ],
)
def test_damage_and_line_ends(data: bytes, text: str) -> None:
    assert decode(data) == text
    assert "".join(streamed(data)) == text


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "JPEG"),
        (b"PK\x03\x04\x14\0", "zip"),
        (gzip.compress(b"notes", mtime=0), "gzip"),
        (b"{\\rtf1\\ansi notes}", "RTF"),
        (b"SQLite format 3\0", "SQLite"),
        (b"\0" * 100, "binary"),
        (bytes(range(256)), "binary"),
        (random.Random(1).randbytes(10_000), "binary"),
        (("青瓷釉料下个月起涨价百分之八\n" * 3).encode("gbk"), "save it as UTF-8"),
        (("Запасной ключ висит в шкафу\n" * 3).encode("cp1251"), "save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_named(data: bytes, named: str) -> None:
    with pytest.raises(InvalidInputError, match=named):
        decode(data)
    with pytest.raises(InvalidInputError, match=named):
        streamed(data)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "utf-16-be", "utf-32"])
def test_a_large_stream_reads_like_a_small_one(codec: str, newline: str) -> None:
    lines = [f"line {number} 晚上 🐦\n" for number in range(9000)] + ["上🐦" * 60_000 + "\n", "last"]
    assert streamed("".join(lines).replace("\n", newline).encode(codec)) == lines


def test_an_overlong_line_is_refused_before_it_ends() -> None:
    stream = io.BytesIO(b"first\n" + b"x" * (2 * _limits.JSONL_LINE_BYTES))
    lines = decoded_lines(stream)
    assert next(lines) == "first\n"
    with pytest.raises(InvalidInputError, match="line 2 is longer"):
        next(lines)
    assert stream.tell() < _limits.JSONL_LINE_BYTES + 1_000_000


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([b"\0", b"\n", b"\r", b"\xff\xfe", b"a\0", b"some text"]) | st.binary(max_size=3)))
def test_any_bytes_give_clean_text_or_a_refusal(parts: list[bytes]) -> None:
    data = b"".join(parts)
    with contextlib.suppress(InvalidInputError):
        text = decode(data)
        assert not {"\0", "\r"} & set(text)
        assert "".join(streamed(data)).encode() == text.encode()
