"""Which documents hold which terms, and what else the analyser found in each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limpet._storage.sql.executor import Executor
from limpet._storage.sqlite import packs
from limpet._storage.sqlite.index.arrays import Column, Indices, spans
from limpet._text.traits import SKETCH_BYTES, split_name_keys
from limpet._text.words import TERM_BITS

_MOST_LOOSE_RUNS = 32
_MOST_WHOLE_RUNS = 8
_SEARCHES_BEFORE_MERGING = 4
_MERGED_AT_ONCE = 32_768


@dataclass(frozen=True)
class Postings:
    """Entry by entry: a document, the place of a term in the query, and how often the one has the other."""

    documents: Indices
    terms: Indices
    counts: NDArray[np.uint8]

    def frequencies(self, terms: int) -> NDArray[np.float32]:
        """The entries are in the order of the terms."""
        ends = self.terms.searchsorted(np.arange(terms + 1))
        return (ends[1:] - ends[:-1]).astype(np.float32)

    def only(self, keep: Indices) -> "Postings":
        return Postings(self.documents.take(keep), self.terms.take(keep), self.counts.take(keep))


class WordIndex:
    """Runs of postings, each sorted by term.

    A term's key is prefixed with its run's number, so the keys of all runs form one sorted array and one
    call finds every term in every run. The first runs hold whole blocks; the rest came in a few at a time.
    A process that goes on searching merges the whole ones, so that a term's postings lie together.
    """

    def __init__(self) -> None:
        self.length = Column(np.float32)
        self.traits = Column(np.int64)
        self.speaker_keys = Column(np.int64)
        self.sketch = Column(np.uint8, SKETCH_BYTES)
        self.speakers: set[int] = set()
        # For one search at a time to use by document, and to leave as it found it: all zero.
        self.scratch = Column(np.int32)
        self._keys = Column(np.uint64)
        self._starts = Column(np.int64)
        self._starts.resize(1)
        self._documents = Column(np.int32)
        self._counts = Column(np.uint8)
        self._runs = 0
        self._whole_runs = 0
        self._whole_blocks = 0
        self._searches = 0
        self._last = 0

    def catch_up(self, run: Executor, last: int) -> None:
        for column in (self.length, self.traits, self.speaker_keys, self.sketch, self.scratch):
            column.resize(last + 1)
        if last // packs.BLOCK > self._whole_blocks or self._runs - self._whole_runs > _MOST_LOOSE_RUNS:
            self._drop_loose_runs()
        # Room for the usual number of terms at once spares copying the arrays as they grow.
        for column, each in ((self._keys, 3), (self._starts, 3), (self._documents, 20), (self._counts, 20)):
            column.reserve(len(column) + each * (last - self._last))
        for arrays in packs.load(run, packs.DOCUMENTS, self._last, last):
            self._add_run(arrays)
        self._whole_runs += last // packs.BLOCK - self._whole_blocks
        self._last, self._whole_blocks = last, last // packs.BLOCK

    def postings(self, terms: tuple[int, ...]) -> Postings:
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_MERGING and self._whole_runs > _MOST_WHOLE_RUNS:
            self._merge_whole_runs()
        keys, starts = self._keys.values, self._starts.values
        runs = self._runs if len(keys) else 0
        wanted = np.array([run << TERM_BITS | term for term in terms for run in range(runs)], np.uint64)
        places = keys.searchsorted(wanted)
        [found] = (keys.take(places, mode="clip") == wanted).nonzero()
        places = places[found]
        firsts = starts.take(places)
        sizes = starts.take(places + 1) - firsts
        entries = spans(firsts, sizes)
        return Postings(
            self._documents.values.take(entries).astype(np.intp),
            (found // max(runs, 1)).repeat(sizes),
            self._counts.values.take(entries),
        )

    def _merge_whole_runs(self) -> None:
        keys, starts = self._keys.values, self._starts.values
        whole = int(keys.searchsorted(np.uint64(self._whole_runs << TERM_BITS)))
        terms = keys[:whole] & np.uint64((1 << TERM_BITS) - 1)
        order = terms.argsort(kind="stable")
        sizes = np.diff(starts[: whole + 1]).take(order)
        for column in (self._documents, self._counts):
            # In slices, as the places of all postings at once would take twice the room of the postings.
            slices = (slice(start, start + _MERGED_AT_ONCE) for start in range(0, whole, _MERGED_AT_ONCE))
            parts = [column.values.take(spans(starts.take(order[each]), sizes[each])) for each in slices]
            column.values[: starts[whole]] = np.concatenate([column.values[:0], *parts])
        distinct, firsts = np.unique(terms.take(order), return_index=True)
        merged_keys = np.concatenate([distinct, keys[whole:] - np.uint64(self._whole_runs - 1 << TERM_BITS)])
        merged_starts = np.concatenate([(sizes.cumsum() - sizes).take(firsts), starts[whole:]])
        for column, values in ((self._keys, merged_keys), (self._starts, merged_starts)):
            column.resize(0)
            column.extend(values)
        self._runs, self._whole_runs = self._runs - self._whole_runs + 1, 1

    def _add_run(self, arrays: dict[str, NDArray[Any]]) -> None:
        documents = arrays["num"].astype(np.intp)
        self.length.values[documents] = arrays["length"]
        self.traits.values[documents] = arrays["traits"]
        self.speaker_keys.values[documents] = arrays["speaker_keys"]
        self.speakers.update(key for both in set(arrays["speaker_keys"].tolist()) for key in split_name_keys(both))
        self.sketch.values[documents] = arrays["sketch"].reshape(-1, SKETCH_BYTES)
        self._keys.extend(arrays["term"] | np.uint64(self._runs << TERM_BITS))
        self._starts.extend(len(self._documents) + np.cumsum(arrays["term_size"], dtype=np.int64))
        self._documents.extend(arrays["num"].take(arrays["posting"]))
        self._counts.extend(arrays["count"])
        self._runs += 1

    def _drop_loose_runs(self) -> None:
        keys = int(self._keys.values.searchsorted(np.uint64(self._whole_runs << TERM_BITS)))
        self._keys.resize(keys)
        self._starts.resize(keys + 1)
        self._documents.resize(self._starts.values[-1])
        self._counts.resize(self._starts.values[-1])
        self._runs, self._last = self._whole_runs, self._whole_blocks * packs.BLOCK
