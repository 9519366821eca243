"""A passage, and how a run of lines becomes passages that are short enough."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

LONGEST = 1600

_USUAL_PART = 600
_SHORTEST_PIECE = 400
_SENTENCE_END = re.compile(r"""[.!?…]["'”’)*_]*+(?=\s|$)|[。！？；][”」』）]*+""")
_SPACE = re.compile(r"\s|[，、]")


@dataclass(frozen=True)
class Passage:
    """A file's lines `start_line` to `end_line` (from 1, inclusive), or a piece of one very long line.

    `heading` is what the text needs in order to be understood but does not itself contain.
    """

    text: str
    heading: str
    start_line: int
    end_line: int


def fits(lines: Sequence[str], start: int, end: int) -> bool:
    """Whether `lines[start:end]` can be one passage."""
    return end - start <= LONGEST and sum(map(len, lines[start:end])) + end - start - 1 <= LONGEST


def ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip("\"'”’)*_」』）").endswith((".", "!", "?", "…", "。", "！", "？"))


def cut(lines: Sequence[str], start: int, end: int, heading: str) -> Iterator[Passage]:
    """`lines[start:end]` as one passage if it fits, and otherwise as several."""
    if fits(lines, start, end):
        yield from _trimmed(lines, start, end, heading)
        return
    size = 0
    for index in range(start, end):
        line = lines[index]
        if size + len(line) > LONGEST:
            yield from _trimmed(lines, start, index, heading)
            start, size = index, 0
        size += len(line) + 1
        if len(line) > LONGEST:
            yield from (Passage(piece, heading, index + 1, index + 1) for piece in _pieces(line))
            start, size = index + 1, 0
        elif _is_seam(line):
            yield from _trimmed(lines, start, index + 1, heading)
            start, size = index + 1, 0
    yield from _trimmed(lines, start, end, heading)


def _is_seam(line: str) -> bool:
    # Chosen by content, not by position, so that an edit does not move every later cut.
    checksum = zlib.crc32(line.encode(errors="replace"))
    spacing = _USUAL_PART if ends_sentence(line) else 4 * _USUAL_PART
    return not line.strip() or checksum % spacing < len(line)


def _trimmed(lines: Sequence[str], start: int, end: int, heading: str) -> Iterator[Passage]:
    while start < end and not lines[start].strip():
        start += 1
    while start < end and not lines[end - 1].strip():
        end -= 1
    if start < end:
        yield Passage("\n".join(lines[start:end]), heading, start + 1, end)


def _pieces(line: str) -> Iterator[str]:
    start = 0
    while start < len(line):
        end = start + LONGEST
        if end < len(line):
            end = _last_end(_SENTENCE_END, line, start) or _last_end(_SPACE, line, start) or end
        if piece := line[start:end].strip():
            yield piece
        start = end


def _last_end(pattern: re.Pattern[str], line: str, start: int) -> int:
    # One character more is searched, to tell the end of a sentence from the point in 3.14.
    limit = start + LONGEST
    ends = (match.end() for match in pattern.finditer(line, start + _SHORTEST_PIECE, limit + 1))
    return max((end for end in ends if end <= limit), default=0)
