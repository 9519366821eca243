"""Up to 100,000 distinct memories and some queries, made of the benchmarks' own sentences."""

import random
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import limpet
from evals import datasets
from evals.datasets import Item
from limpet._text.pieces import pieces

TEAMS = [f"team-{number}" for number in range(10)]
TAGS = [f"tag-{number}" for number in range(10)]
_SHORTEST = 60
_QUERIES = 200


def memories(data: Path, count: int) -> list[Item]:
    """Turns of a sentence or two. Three in a hundred are from chats between people, and one in ten is a fact."""
    sentences = {
        piece: replace(item, text=piece)
        for corpus in datasets.longmemeval(data)
        for item in corpus.items
        for piece in pieces(item.text)
        if len(piece) >= _SHORTEST and pieces(piece) == [piece]
    }
    chats = [item for corpus in datasets.locomo(data) for item in corpus.items]
    items, others = [], iter(sentences.values())
    for start in range(0, count, 1000):
        items += chats[start * 3 // 100 :][:30]
        items += [next(others) for _ in range(start + 900 - len(items))]
        items += [Item(ref="", text=next(others).text) for _ in range(100)]
    return [replace(item, ref=str(number)) for number, item in enumerate(items[:count])]


def queries(data: Path) -> list[str]:
    """All of the questions about chats with an assistant, and the rest from those about people."""
    found = [question.text for corpus in datasets.longmemeval(data) for question in corpus.questions]
    found += [pair["q"] for pair in datasets.records(data, "updates_dev")]
    people = [question.text for corpus in datasets.locomo(data) for question in corpus.questions]
    chance = random.Random(1)
    return chance.sample(found + chance.sample(people, _QUERIES - len(found)), _QUERIES)


def add(store: limpet.Store, items: list[Item]) -> None:
    """Each conversation goes to one of ten teams, and each fact gets one of ten tags."""
    for conversation, group in groupby(items, lambda item: item.conversation):
        if conversation:
            turns = [limpet.Turn(item.text, item.speaker or "user", item.at, item.ref) for item in group]
            team = random.Random(conversation).choice(TEAMS)
            store.observe(turns, conversation=conversation, scope=limpet.Scope(team=team))
        else:
            for item in group:
                store.remember(item.text, ref=item.ref, tags=[TAGS[int(item.ref) % len(TAGS)]])
