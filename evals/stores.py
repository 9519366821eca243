"""Loading a corpus into a throwaway store, through the public API."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from unittest import mock

import limpet
from evals.datasets import Item


@contextmanager
def empty_store(*, embeddings: bool = True) -> Iterator[limpet.Store]:
    with tempfile.TemporaryDirectory(prefix="limpet-eval-") as home:
        settings = {"LIMPET_HOME": home, "LIMPET_EMBEDDINGS": "builtin" if embeddings else "off"}
        with mock.patch.dict(os.environ, settings), limpet.open(f"{home}/limpet.db") as store:
            yield store


def load(store: limpet.Store, items: Iterable[Item]) -> None:
    for conversation, group in groupby(items, lambda item: item.conversation):
        if conversation:
            turns = [limpet.Turn(item.text, item.speaker or "user", item.at, item.ref) for item in group]
            store.observe(turns, conversation=conversation)
        else:
            for item in group:
                store.remember(item.text, ref=item.ref, valid_from=item.at)
