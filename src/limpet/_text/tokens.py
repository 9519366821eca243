"""How much of a language model's window a text takes, without knowing the model."""

import math


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token, and one token for each other character, which errs on the high side."""
    if text.isascii():
        return math.ceil(len(text) / 4)
    narrow = len(text.encode("ascii", "ignore"))
    return math.ceil(narrow / 4) + len(text) - narrow
