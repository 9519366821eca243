"""From a probe to a pool of candidates."""

import numpy as np

from limpet._storage.candidates import Floats, Pool, Probe
from limpet._storage.sqlite.index.arrays import Indices, highest
from limpet._storage.sqlite.index.vector_index import VectorIndex
from limpet._storage.sqlite.index.version_index import VersionIndex
from limpet._storage.sqlite.index.views import View
from limpet._storage.sqlite.index.word_index import Postings, WordIndex

_NEIGHBOUR_STEPS = 2


def gather(probe: Probe, view: View, versions: VersionIndex, words: WordIndex, vectors: VectorIndex | None) -> Pool:
    postings = words.postings(probe.terms)
    postings = postings.only(np.flatnonzero(view.has_document.take(postings.documents)))
    frequencies = np.bincount(postings.terms, minlength=len(probe.terms)).astype(np.float32)
    found = _by_words(postings, frequencies, view, words, probe.size)
    unembedded = 0
    if vectors and probe.vector is not None:
        pieces, unembedded = view.pieces(vectors)
        found = np.concatenate([found, vectors.nearest(probe.vector, pieces, probe.size)])

    rows = _with_neighbours(view.rows_of(found, probe.size), view, versions)
    documents = versions["document"].take(rows).astype(np.intp)
    if vectors and probe.vector is not None:
        cosine, centred = vectors.cosines(probe.vector, pieces, documents)
    else:
        cosine = centred = np.zeros(len(rows), np.float32)
    return Pool(
        keys=rows,
        term_counts=_term_counts(postings, documents, len(probe.terms), len(view.has_document)),
        lengths=words.length.values.take(documents),
        cosine=cosine,
        centred=centred,
        at=versions["at"].take(rows),
        before=_places(rows, versions.before(rows)),
        after=_places(rows, versions.after(rows)),
        documents=view.documents,
        mean_length=view.mean_length,
        term_frequencies=frequencies,
        unembedded=unembedded,
    )


def _by_words(postings: Postings, frequencies: Floats, view: View, words: WordIndex, size: int) -> Indices:
    """Rare terms in short documents first. This only proposes; the ranker scores for itself."""
    rarity = np.log1p(view.documents / np.maximum(frequencies, 1))
    damping = 0.6 + words.length.values.take(postings.documents) * (0.6 / max(view.mean_length, 1))
    weights = rarity.take(postings.terms) * postings.counts / (postings.counts + damping)
    totals = np.bincount(postings.documents, weights)
    matching = np.flatnonzero(totals > 0)
    # The tiny second part puts the newer of two equal documents first.
    return matching.take(highest(totals.take(matching) + matching * 1e-14, size))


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
