"""From a probe to a pool of candidates."""

import numpy as np

from limpet._storage.candidates import Floats, Pool, Probe
from limpet._storage.sql.rows import KINDS
from limpet._storage.sqlite.index.arrays import Indices, highest
from limpet._storage.sqlite.index.vector_index import VectorIndex
from limpet._storage.sqlite.index.version_index import VersionIndex
from limpet._storage.sqlite.index.views import View
from limpet._storage.sqlite.index.word_index import Postings, WordIndex

_NEIGHBOUR_STEPS = 2
# Times a row's number, this puts the newer of two equal candidates first.
_TIE_BREAK = 1e-14


def gather(probe: Probe, view: View, versions: VersionIndex, words: WordIndex, vectors: VectorIndex | None) -> Pool:
    postings = words.postings(probe.terms)
    postings = postings.only(np.flatnonzero(view.has_document.take(postings.documents)))
    frequencies = np.bincount(postings.terms, minlength=len(probe.terms)).astype(np.float32)
    word_scores = _word_scores(probe, postings, frequencies, view, words)
    found = [_best(np.flatnonzero(word_scores > 0), word_scores, probe.size)]
    pieces, unembedded = view.pieces(vectors) if vectors else (None, 0)
    if vectors and pieces and probe.vector is not None:
        found.append(vectors.nearest(probe.vector, pieces, probe.size))
    rows = view.rows_of(np.concatenate(found), probe.size)

    if probe.periods:
        dated = _dated(probe, view, versions)
        documents = versions["document"].take(dated).astype(np.intp)
        chosen = [dated.take(highest(word_scores.take(documents) + dated * _TIE_BREAK, probe.size // 2))]
        if vectors and pieces and probe.vector is not None:
            nearest = vectors.nearest(probe.vector, vectors.among(pieces, documents), probe.size // 2)
            chosen.append(dated[np.isin(documents, nearest, kind="table")][-probe.size :])
        rows = np.concatenate([rows, *chosen])

    rows = _with_neighbours(rows, view, versions)
    documents = versions["document"].take(rows).astype(np.intp)
    return Pool(
        keys=rows,
        is_turn=versions["kind"].take(rows) == KINDS.index("turn"),
        term_counts=_term_counts(postings, documents, len(probe.terms), len(view.has_document)),
        lengths=words.length.values.take(documents),
        traits=words.traits.values.take(documents),
        speaker_keys=words.speaker_keys.values.take(documents),
        sketches=words.sketch.values.take(documents, axis=0),
        vectors=vectors.vectors_of(documents, pieces) if vectors and pieces else None,
        at=versions["at"].take(rows),
        about_from=versions["about_from"].take(rows),
        about_to=versions["about_to"].take(rows),
        threads=versions["thread"].take(rows),
        opens_thread=versions["previous"].take(rows) == 0,
        before=_places(rows, versions.before(rows)),
        after=_places(rows, versions.after(rows)),
        documents=view.documents,
        mean_length=view.mean_length,
        term_frequencies=frequencies,
        unembedded=unembedded,
    )


def _word_scores(probe: Probe, postings: Postings, frequencies: Floats, view: View, words: WordIndex) -> Floats:
    """By document: rare terms in short documents count most. This only proposes; the ranker scores for itself."""
    rarity = probe.by_words * probe.weights * np.log1p(view.documents / np.maximum(frequencies, 1))
    damping = 0.6 + words.length.values.take(postings.documents) * (0.6 / max(view.mean_length, 1))
    weights = rarity.take(postings.terms) * postings.counts / (postings.counts + damping)
    scores: Floats = np.bincount(postings.documents, weights, len(view.has_document)).astype(np.float64, copy=False)
    return scores


def _best(documents: Indices, scores: Floats, count: int) -> Indices:
    return documents.take(highest(scores.take(documents) + documents * _TIE_BREAK, count))


def _dated(probe: Probe, view: View, versions: VersionIndex) -> Indices:
    at, about_from, about_to = versions["at"], versions["about_from"], versions["about_to"]
    within = np.zeros(len(versions), bool)
    for start, end in probe.periods:
        within |= ((at >= start) & (at < end)) | ((about_from < end) & (about_to > start))
    return np.flatnonzero(within & view.mask)


def _with_neighbours(rows: Indices, view: View, versions: VersionIndex) -> Indices:
    found, earlier, later = [rows], rows, rows
    for _ in range(_NEIGHBOUR_STEPS):
        earlier, later = versions.before(earlier), versions.after(later)
        found += earlier, later
    every = np.concatenate(found)
    every = np.sort(every[view.mask.take(every)])
    return every[np.diff(every, prepend=0) > 0]


def _term_counts(postings: Postings, documents: Indices, terms: int, all_documents: int) -> Floats:
    # Versions that share a document share one line of counts. Line 0 takes what belongs to no candidate.
    line_of = np.zeros(all_documents, np.int32)
    line_of[documents] = np.arange(1, len(documents) + 1)
    counts = np.zeros((len(documents) + 1, terms), np.float32)
    counts[line_of.take(postings.documents), postings.terms] = postings.counts
    return counts.take(line_of.take(documents), axis=0)


def _places(rows: Indices, wanted: Indices) -> Indices:
    places = rows.searchsorted(wanted)
    return np.where(rows.take(places, mode="clip") == wanted, places, -1)
