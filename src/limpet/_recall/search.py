"""A search from end to end: analyse, gather, rank, fetch."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

from limpet import _limits
from limpet._core import checks
from limpet._core.intake import Intake
from limpet._core.session import Filters, Session
from limpet._recall.ranking import rank
from limpet._storage.candidates import Probe
from limpet._storage.records import Selection
from limpet._text import words
from limpet.errors import EmbeddingError
from limpet.types import Hit, Hits, Mode

_CANDIDATES = 64
_MOST_TERMS = 64


@dataclass(frozen=True)
class Outcome:
    hits: Hits
    unembedded: int = 0


@dataclass(frozen=True, kw_only=True)
class Request:
    """A search's arguments, checked."""

    query: str
    masked: tuple[str, ...]
    selection: Selection
    limit: int
    mode: Mode
    now: datetime
    filtered: bool


def request(session: Session, query: object, filters: Filters, *, limit: object, mode: object, now: object) -> Request:
    intake = Intake()
    text = intake.query(query)
    with session.read() as reads:
        selection = session.select(reads, filters)
    return Request(
        query=text,
        masked=intake.masked,
        selection=selection,
        limit=checks.whole_number("limit", limit, _limits.RESULTS),
        mode=checks.choice("mode", mode, get_args(Mode)),
        now=checks.moment("now", now) or selection.now.astimezone(),
        filtered=filters.narrow,
    )


def search(session: Session, request: Request) -> Outcome:
    text, mode, size, selection = request.query, request.mode, request.limit, request.selection
    notes = [f"A secret in the query was masked ({', '.join(request.masked)})."] if request.masked else []
    terms = words.query_terms(text)[:_MOST_TERMS]
    vector = None
    if mode != "fts" and not session.embeddings.understands(text):
        if mode == "vector":
            notes.append(f"Searched by words only: {session.embeddings.model} does not read this query's script.")
    elif mode != "fts" and text.strip():
        try:
            vector = session.embeddings.of_query(text)
        except EmbeddingError as error:
            notes.append(f"Searched by words only: {error}.")
    probe = Probe(
        terms=() if mode == "vector" and vector is not None else tuple(map(words.term_key, terms)),
        vector=vector,
        model=session.embeddings.model,
        size=max(_CANDIDATES, 2 * size),
    )
    pool = session.storage.candidates(probe, selection)
    if pool.unembedded and not probe.terms:
        pool = session.storage.candidates(replace(probe, terms=tuple(map(words.term_key, terms))), selection)
    if pool.unembedded:
        notes.append(f"{pool.unembedded:,} memories still await a vector from {probe.model}, and match by words only.")

    ranking = rank(pool, filtered=request.filtered)
    keys = pool.keys[ranking.rows[:size]].tolist()
    with session.read() as reads:
        memories = reads.by_keys(keys)
    hits = [
        Hit(memory=memories[key], score=round(float(score), 4), matched_via=_via(by_words, by_meaning))
        for key, score, by_words, by_meaning in zip(
            keys, ranking.scores, ranking.by_words, ranking.by_meaning, strict=False
        )
        if key in memories
    ]
    return Outcome(Hits(hits, notes), pool.unembedded)


def _via(by_words: bool, by_meaning: bool) -> Mode:
    if not by_words:
        return "vector"
    return "hybrid" if by_meaning else "fts"
