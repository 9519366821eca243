from hypothesis import given
from hypothesis import strategies as st

from limpet._text.excerpts import excerpt
from limpet._text.pieces import WHOLE_TOKENS, pieces
from limpet._text.tokens import estimate_tokens

SEPARATORS = st.sampled_from([" ", " ", " ", ". ", "\n", "。", "?\n\n", " 窑炉 "])


@given(st.lists(SEPARATORS, min_size=1, max_size=400))
def test_pieces_are_short_and_hold_every_word(separators):
    words = [f"w{number}x" for number in range(len(separators))]
    found = pieces("".join(word + separator for word, separator in zip(words, separators, strict=True)))
    assert all(0 < estimate_tokens(piece) <= 4 * WHOLE_TOKENS for piece in found)
    assert all(word in " ".join(found) for word in words)


def test_a_short_text_is_one_piece_and_unbroken_text_is_still_cut():
    assert pieces("One. Two.\nThree.") == ["One. Two.\nThree."]
    unbroken = "".join(chr(0x4E00 + number) for number in range(500))
    assert "".join(pieces(unbroken)) == unbroken
    assert max(map(len, pieces(unbroken))) < 2 * WHOLE_TOKENS


def test_an_excerpt_shows_the_match_within_its_width():
    text = "Filler words. " * 100 + "The harbour master is Ines. " + "More filler. " * 100
    shown = excerpt(text, 120, "who is the harbour master?")
    assert "harbour master" in shown
    assert len(shown) <= 120
    assert shown[0] == shown[-1] == "…"
    assert excerpt(text, 20).startswith("Filler words.")
    assert excerpt("Short", 20, "x") == "Short"
