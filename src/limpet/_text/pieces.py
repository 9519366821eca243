"""Cutting text into the pieces that each get a vector."""

import math
import re
from collections.abc import Iterator

from limpet._text.tokens import estimate_tokens

# A vector is an average, so a remark is lost in a long piece: on chat logs, pieces of a sentence or two are
# found much more often than paragraphs. A text or sentence a little over that size stays whole.
PIECE_TOKENS = 24
WHOLE_TOKENS = 56

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def pieces(text: str) -> list[str]:
    """Runs of whole sentences that together cover the text. A piece that recurs is given once."""
    if estimate_tokens(text) <= WHOLE_TOKENS:
        return [text]
    found: list[str] = []
    run: list[str] = []
    size = 0
    for sentence in _sentences(text):
        tokens = estimate_tokens(sentence)
        if run and size + tokens > PIECE_TOKENS:
            found.append(" ".join(run))
            run, size = [], 0
        if sentence not in run:
            run.append(sentence)
            size += tokens
    return list(dict.fromkeys(filter(None, [*found, " ".join(run)]))) or [text[:1]]


def _sentences(text: str) -> Iterator[str]:
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        width = math.ceil(len(sentence) / math.ceil(estimate_tokens(sentence) / WHOLE_TOKENS))
        start = 0
        while len(sentence) - start > width * 5 // 4:
            space = sentence.rfind(" ", start + width // 2, start + width + 1)
            end = space if space > start else start + width
            yield sentence[start:end].strip()
            start = end
        yield sentence[start:].strip()
