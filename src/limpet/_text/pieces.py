"""Cutting long text into pieces that an embedding model can take in whole."""

import math
import re
from collections.abc import Iterator

from limpet._text.tokens import estimate_tokens

# Sentence models are trained on about this many tokens, and blur what is much longer.
PIECE_TOKENS = 128

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def pieces(text: str) -> list[str]:
    """Runs of whole sentences that together cover the text. A piece that recurs is given once."""
    if estimate_tokens(text) <= PIECE_TOKENS:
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
    return list(dict.fromkeys([*found, " ".join(run)]))


def _sentences(text: str) -> Iterator[str]:
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        width = math.ceil(len(sentence) / math.ceil(estimate_tokens(sentence) / PIECE_TOKENS))
        start = 0
        while len(sentence) - start > width:
            space = sentence.rfind(" ", start + width // 2, start + width + 1)
            end = space if space > start else start + width
            yield sentence[start:end].strip()
            start = end
        yield sentence[start:].strip()
