"""The evals must be able to fail."""

import numpy as np

from evals import regression
from evals.datasets import Question
from evals.measures import mark
from evals.recall import drops
from tests.support.views import day


def test_recall_is_the_share_of_the_evidence_found_and_silence_is_right_without_any():
    question = Question(text="?", evidence=frozenset("abcd"))
    assert mark("locomo", question, ["a", "x", "c"], {}) == 0.5
    assert [mark("unrelated", Question(text="?"), found, {}) for found in ([], ["a"])] == [1, 0]


def test_an_update_must_be_above_the_old_and_both_above_anything_newer():
    question = Question(text="?", evidence=frozenset(("1/old", "1/new")))
    times = {
        "older": day("2020-01-01"),
        "1/old": day("2021-01-01"),
        "1/new": day("2022-01-01"),
        "newer": day("2023-01-01"),
    }
    marks = {
        ("1/new", "1/old", "newer"): 1,
        ("older", "1/new", "1/old"): 1,
        ("1/old", "1/new"): 0,
        ("1/new", "newer", "1/old"): 0,
        ("1/new",): 0,
    }
    assert {found: mark("updates", question, found, times) for found in marks} == marks


def test_a_drop_is_reported_and_noise_is_not():
    marks = {("locomo", ""): {"Limpet": [1.0] * 800 + [0.0] * 200}}
    assert drops(marks, {"locomo": {"Limpet": 0.805}}) == []
    assert drops(marks, {"locomo": {"Limpet": 0.83}}) == ["locomo (Limpet) fell from 0.830 to 0.800"]


def test_the_fits_recover_known_weights():
    chance, truth = np.random.default_rng(0), np.array([2.0, -1.0])
    values = [chance.normal(size=(20, 2)).astype(np.float32) for _ in range(2000)]
    picked = [np.arange(20) == (each @ truth + chance.gumbel(size=20)).argmax() for each in values]
    assert np.allclose(regression.softmax_ranking(values, picked, np.ones(2000), 0.1), truth, atol=0.1)
    x = np.concatenate(values)
    positive = x @ truth + chance.logistic(size=len(x)) > 0
    assert np.allclose(regression.balanced_logistic(x, positive, np.ones(len(x)), 0.1), truth, atol=0.1)
