"""Bytes to characters, in a file whose encoding is unknown and may change part-way.

Windows PowerShell appends UTF-16 to any file and other programs append UTF-8 to its files, so the encoding
is judged line by line. *Narrow* is UTF-8 or Windows-1252; *wide* is UTF-16 or UTF-32.
"""

import codecs
import re
from collections.abc import Generator, Iterator
from typing import BinaryIO

_CHUNK = 65_536
_LOOKAHEAD = 1024

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE_SIGN = re.compile(rb"\xff\xfe|\xfe\xff|[\t\r -~]\0[\t\r\n -~]\0|\n\0(?!\0\0)")
_BIG_ENDIAN_SIGN = re.compile(r"\n|[\t\r -~]{2}")
_NARROW_SIGN = re.compile(
    rb'^[-#*]+ |\w\w \w|[a-z]{5}|": ?["\d]|(?:[\xe0-\xef][\x80-\xbf]{2}){2}|(?:[\xc2-\xdf][\x80-\xbf]){4}'
)
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")
_NARROW_STRETCH = re.compile(rb"[^\0\xfe\xff]*")
_ASCII_ENDING = re.compile(rb"[\t\r\n -~]*\n")


class _Buffer:
    """The unread part of a stream, which is `data[at:]`."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.data = b""
        self.at = 0
        self.ended = False

    def fill(self) -> bool:
        """Look at least a chunk ahead, or to the end. False when nothing is left."""
        if not self.ended and len(self.data) - self.at < _CHUNK:
            data = bytearray(self.data[self.at :])
            while not self.ended and len(data) < 2 * _CHUNK:
                more = self._stream.read(_CHUNK)
                data += more
                self.ended = not more
            self.data, self.at = bytes(data), 0
        return self.at < len(self.data)

    def peek(self, size: int) -> bytes:
        return self.data[self.at : self.at + size]

    def take_until(self, end: int) -> bytes:
        start, self.at = self.at, end
        return self.data[start:end]


class Characters:
    """A stream's text in pieces of bounded size, with its marks, NULs and line ends as they are."""

    def __init__(self, stream: BinaryIO) -> None:
        self._buffer = _Buffer(stream)
        self._buffer.fill()
        self.head = self._buffer.peek(4 * _LOOKAHEAD)

    def __iter__(self) -> Iterator[str]:
        codec = _marked(self.head) or ("utf-16-be" if _is_big_endian(self.head) else None)
        while self._buffer.fill():
            if codec:
                yield from _read_wide(self._buffer, codec)
            codec = yield from _read_narrow(self._buffer)

    @property
    def starts_wide(self) -> bool:
        return bool(_marked(self.head) or _WIDE_SIGN.search(self.head) or _is_big_endian(self.head))


def _marked(data: bytes) -> str | None:
    return next((codec for mark, codec in _MARKS.items() if data.startswith(mark)), None)


def _looks_narrow(data: bytes) -> bool:
    # Being valid UTF-8 is not enough: 你好 in UTF-16 is the ASCII "`O}Y".
    return not _CONTROL.search(data) and bool(_NARROW_SIGN.search(data))


def _is_big_endian(head: bytes) -> bool:
    # Little-endian text that is appended at an odd offset reads as big-endian too.
    before, nul, _ = head.partition(b"\0")
    if not nul or _looks_narrow(before) or _ASCII_ENDING.fullmatch(before[:-1]) or before.endswith(b"\n"):
        return False
    return bool(_BIG_ENDIAN_SIGN.search(head.decode("utf-16-be", "replace")))


def _read_narrow(buffer: _Buffer) -> Generator[str, None, str | None]:
    """Read until wide text begins, and return its codec."""
    while buffer.fill():
        data = buffer.data
        if sign := _WIDE_SIGN.search(data, buffer.at):
            codec = _marked(data[sign.start() : sign.start() + 4])
            start = sign.start() if codec else _wide_start(data, buffer.at, sign.start())
            yield _decode_narrow(buffer.take_until(start))
            return codec or "utf-16-le"
        yield _decode_narrow(buffer.take_until(len(data) if buffer.ended else _safe_cut(data, buffer.at)))
    return None


def _safe_cut(data: bytes, start: int) -> int:
    """A line end near the end of the data, or at least a place between two UTF-8 characters."""
    last = len(data) - _LOOKAHEAD
    return data.rfind(b"\n", start, last) + 1 or next(
        (cut for cut in range(last, last + 4) if not 0x80 <= data[cut] < 0xC0), last
    )


def _wide_start(data: bytes, earliest: int, sign: int) -> int:
    """Where unmarked UTF-16 begins, given its first ASCII: letters of other scripts may come before that."""
    earliest = max(earliest, sign - _LOOKAHEAD)
    end = sign
    while end >= earliest:
        start = max(data.rfind(b"\n", earliest, end) + 1, earliest)
        if _looks_narrow(data[start:end]):
            break
        if (sign - start) % 2 == 0:
            return start
        # At an odd distance, that LF byte was half of a character such as 上.
        end = start - 1
    return sign


def _read_wide(buffer: _Buffer, codec: str) -> Iterator[str]:
    """Read at least one line, and on until narrow text begins."""
    decoder = codecs.getincrementaldecoder(codec)("replace")
    newline = "\n".encode(codec)
    width = len(newline)
    while buffer.fill():
        data, start = buffer.data, buffer.at
        found = data.find(newline, start)
        while found >= 0 and (found - start) % width:
            found = data.find(newline, found + 1)
        if found < 0:
            end = len(data) if buffer.ended else len(data) - (len(data) - start) % width
            yield decoder.decode(buffer.take_until(end))
            continue
        yield decoder.decode(buffer.take_until(found + width))
        buffer.fill()
        if _turns_narrow(buffer.peek(_LOOKAHEAD), newline):
            return
    yield decoder.decode(b"", final=True)


def _turns_narrow(ahead: bytes, newline: bytes) -> bool:
    stretch = _NARROW_STRETCH.match(ahead)
    assert stretch is not None
    if stretch.end() < len(ahead):
        # Wide text follows, so only whole lines before it count; an LF just before a NUL is its own.
        end = stretch.end() - (ahead[stretch.end()] == 0)
        return _looks_narrow(ahead[: ahead.rfind(b"\n", 0, max(end, 0)) + 1])
    return _looks_narrow(ahead) or (newline.startswith(b"\n") and bool(_ASCII_ENDING.fullmatch(ahead)))


def _decode_narrow(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return "\n".join(map(_decode_narrow_line, data.split(b"\n")))


def _decode_narrow_line(line: bytes) -> str:
    line = line.removeprefix(codecs.BOM_UTF8)
    text = line.decode(errors="replace")
    invalid = text.count("\ufffd")
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    # Windows-1252 forms valid UTF-8 now and then (the end of „Gruß“), so the majority decides.
    return line.decode("cp1252", "replace") if invalid and invalid >= valid else text
