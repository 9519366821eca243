"""The analyser: the one way from text to search terms, for memories and queries alike.

Changing what it returns outdates every stored index: raise `VERSION`, and stores re-analyse their text.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b

import Stemmer

from limpet._text.english import BASE_FORMS, STOP_WORDS

VERSION = 1
TERM_BITS = 44

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Scripts written without spaces, or with particles joined on: Han, kana, Hangul, Thai, Lao, Burmese, Khmer.
UNSPACED = _HAN + "\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7a3\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
# `\w` leaves out the vowel signs of Indic scripts, which would cut their words apart.
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0971-\u0dff])"
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+(?:(?:[-./:@']|_+|::)[A-Za-z0-9]+)*(?:\+\+|(?<=[A-Za-z])#)?")
_TOKEN = rf"[{UNSPACED}]+|{_LETTER}+(?:(?:[-./:@']|_+|::){_LETTER}+)*(?:\+\+|(?<=[A-Za-z])#)?"
_SEGMENT_BREAK = re.compile(r"[/:@]+")
_PART_BREAK = re.compile(r"[-./:@_+#]+")
_INNER_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_MOST_INNER_PARTS = 5
_LONGEST_CACHED = 64

_ACCENTS = (*range(0x300, 0x370), *range(0x591, 0x5BE), *range(0x64B, 0x660))
_INVISIBLE = (0xAD, 0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF)
_PLAIN_FORMS = {
    **dict.fromkeys((*_ACCENTS, *_INVISIBLE)),
    **str.maketrans("łŁøØđĐıðÐ’ʼ‐‑", "lLoOdDidD''--"),
    **str.maketrans({"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}),
}

_stemmers = threading.local()


def terms(text: str) -> list[str]:
    """Every term of a memory, in order and with repeats. Stop words are included: see `is_stop`."""
    found: list[str] = []
    for token in tokens(text):
        found += token_terms(token)
        if is_unspaced(token) and len(token) > 1:
            # Many Chinese words are one character long, and a query may be just that word.
            found += han_characters(token)
    return found


def query_terms(text: str) -> list[str]:
    """The distinct terms that carry a query. Stop words count only in capitals (IT, US) or on their own."""
    every = [(token, term) for token in tokens(text) for term in token_terms(token)]
    telling = [term for token, term in every if not is_stop(term) or (len(token) > 1 and token.isupper())]
    return list(dict.fromkeys(telling or [term for _, term in every]))


def tokens(text: str) -> list[str]:
    """Words, identifiers and runs of unspaced script, without accents but in their own letter case."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_PLAIN_FORMS))
    return _ASCII_TOKEN.findall(text) if text.isascii() else re.findall(_TOKEN, text)


def token_terms(token: str) -> tuple[str, ...]:
    return _cached_terms(token) if len(token) <= _LONGEST_CACHED else _terms_of(token)


def is_mostly_latin(text: str) -> bool:
    if text.isascii():
        return True
    # One Han character says about as much as three letters.
    other = [letter for letter in text if letter.isalpha() and not unicodedata.name(letter, "").startswith("LATIN")]
    weight = sum(3 if letter >= "\u3040" else 1 for letter in other)
    return weight <= sum(map(str.isalpha, text)) - len(other)


def is_stop(term: str) -> bool:
    return term.startswith("~")


@lru_cache(maxsize=50_000)
def term_key(term: str) -> int:
    """The number by which indexes know a term, so that they hold no words."""
    return int.from_bytes(blake2b(term.encode(), digest_size=8).digest()) >> (64 - TERM_BITS)


def han_characters(text: str) -> list[str]:
    return re.findall(f"[{_HAN}]", text)


def is_compound(term: str) -> bool:
    """An identifier or hyphenated word as a whole, rather than one of its parts."""
    return _PART_BREAK.search(term) is not None


def is_unspaced(token: str) -> bool:
    return not token.isascii() and re.match(f"[{UNSPACED}]", token) is not None


def _terms_of(token: str) -> tuple[str, ...]:
    if is_unspaced(token):
        return tuple(token[start : start + 2] for start in range(max(len(token) - 1, 1)))
    parts = [part for part in _PART_BREAK.split(token) if part]
    found = [term for part in parts for term in _word_terms(part)]
    if parts != [token]:
        # An identifier is kept whole, and so is each one inside a path or an address.
        wholes = [token, *(each for each in _SEGMENT_BREAK.split(token) if _PART_BREAK.search(each))]
        found += dict.fromkeys(whole.casefold().removesuffix("'s") for whole in wholes)
    return tuple(found)


_cached_terms = lru_cache(maxsize=50_000)(_terms_of)


def _word_terms(word: str) -> Iterator[str]:
    yield _stem(word)
    if word.casefold() in STOP_WORDS:
        return
    if "'" in word:
        # Elision and names: l'hôtel, O'Brien.
        yield from (_stem(part) for part in word.split("'")[1:] if len(part) > 2)
    elif 1 < len(inner := _INNER_BREAK.split(word)) <= _MOST_INNER_PARTS:
        # camelCase and PE2, but not the many fragments of a hash.
        yield from map(_stem, inner)


def _stem(word: str) -> str:
    word = word.casefold()
    if word in STOP_WORDS:
        return f"~{word}"
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    stem: str = _stemmers.english.stemWord(BASE_FORMS.get(word, word))
    return stem
