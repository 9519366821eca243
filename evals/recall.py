"""Evidence recall@10 of the default search: the share of a question's evidence among the first ten hits."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from evals import datasets
from evals.stores import empty_store, load
from evals.vector_cache import cached_vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo_dev.jsonl.xz")
    data = parser.parse_args().data
    recalls = defaultdict(list)
    with cached_vectors():
        for corpus in datasets.locomo(data):
            with empty_store() as store:
                load(store, corpus.items)
                for question in corpus.questions:
                    found = {hit.memory.ref for hit in store.search(question.text, limit=10)}
                    for category in (question.category, "all"):
                        recalls[category].append(len(found & question.evidence) / len(question.evidence))
    for category, values in sorted(recalls.items()):
        print(f"{category:12} {mean(values):.3f}  ({len(values)} questions)")


if __name__ == "__main__":
    main()
