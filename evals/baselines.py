"""What the ranker has to beat: plain BM25, plain cosine, and their sum. Same model, same analyser."""

import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from evals.datasets import Item
from limpet._providers.builtin import BuiltinEmbedder
from limpet._providers.model_files import ModelSource
from limpet._text import words

NAMES = ("BM25", "cosine", "BM25 + cosine")
# About the 256 tokens at which this model is usually cut off.
_EMBEDDED_CHARACTERS = 1100


class Baselines:
    def __init__(self, items: list[Item]) -> None:
        self._refs = [item.ref for item in items]
        texts = [f"{item.speaker}: {item.text}" if item.speaker else item.text for item in items]
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        self._lengths = np.zeros(len(texts))
        for place, text in enumerate(texts):
            for term, count in Counter(words.terms(text)).items():
                if not words.is_stop(term):
                    self._postings[term][place] = count
                    self._lengths[place] += count
        self._embedder = BuiltinEmbedder(ModelSource(None, Path()), threads=2)
        self._vectors = self._embed([text[:_EMBEDDED_CHARACTERS] for text in texts])

    def top_ten(self, query: str) -> dict[str, list[str]]:
        bm25, cosine = self._bm25(query), self._vectors @ self._embed([query])[0]
        both = bm25 / max(bm25.max(), 1e-9) + cosine / max(cosine.max(), 1e-9)
        return {
            name: [self._refs[place] for place in np.argsort(-scores)[:10] if scores[place] > 0]
            for name, scores in zip(NAMES, (bm25, cosine, both), strict=True)
        }

    def _bm25(self, query: str) -> np.ndarray:
        scores = np.zeros(len(self._refs))
        damping = 1.2 * (0.25 + 0.75 * self._lengths / self._lengths.mean())
        for term in words.query_terms(query):
            if postings := self._postings.get(term):
                places, counts = list(postings), np.array(list(postings.values()))
                rarity = math.log1p((len(scores) - len(places) + 0.5) / (len(places) + 0.5))
                scores[places] += rarity * counts / (counts + damping[places])
        return scores

    def _embed(self, texts: list[str]) -> np.ndarray:
        vectors = self._embedder.embed(texts)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
