"""The fitted numbers in `weights.json`. `python -m evals.fit` writes that file."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from limpet._recall.signals import SIGNALS
from limpet._storage.candidates import Floats

FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Weights:
    """For one mode. `answered` and `score` weigh the clues, as log-odds; `score` also has `behind_best`."""

    mode: str
    signals: dict[str, float]
    answered: dict[str, float]
    score: dict[str, float]

    @cached_property
    def of_signals(self) -> Floats:
        return np.array([self.signals[signal.__name__] for signal in SIGNALS[self.mode]], np.float32)


@cache
def fitted(mode: str) -> Weights:
    return Weights(mode, **json.loads(FILE.read_bytes())[mode])
