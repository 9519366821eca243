"""Two small convex models, fitted by Newton's method."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]


def softmax_ranking(values: list[Array], relevant: list[Array], weights: Array, penalty: float) -> Array:
    """Weights under which each query's relevant candidates take most of a softmax over its candidates."""
    x, sizes = np.concatenate(values), np.array([len(each) for each in values])
    starts, row_weights = np.cumsum(sizes) - sizes, np.repeat(weights, sizes).astype(np.float32)
    wanted = np.concatenate([each / each.sum() for each in relevant]).astype(np.float32)

    def assess(w: Array) -> tuple[float, Callable[[], tuple[Array, Array]]]:
        scores = x @ w.astype(np.float32)
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        logs = scores - np.repeat(np.log(np.add.reduceat(np.exp(scores), starts)), sizes)

        def slopes() -> tuple[Array, Array]:
            weighted = x * np.exp(logs)[:, None]
            means = np.add.reduceat(weighted, starts)
            curvature = (weighted * row_weights[:, None]).T @ x - (means * weights[:, None]).T @ means
            return ((np.exp(logs) - wanted) * row_weights) @ x, curvature

        return -float((row_weights * wanted * logs).sum(dtype=np.float64)), slopes

    return _newton(assess, x.shape[1], penalty)


def balanced_logistic(x: Array, positive: NDArray[np.bool_], weights: Array, penalty: float) -> Array:
    """Log-odds that a row is positive, were both classes equally common."""
    weights = weights * len(x) / 2 / np.where(positive, weights[positive].sum(), weights[~positive].sum())

    def assess(w: Array) -> tuple[float, Callable[[], tuple[Array, Array]]]:
        odds = x @ w
        p = np.exp(-np.logaddexp(0, -odds))
        loss = float(weights @ np.logaddexp(0, np.where(positive, -odds, odds)))
        return loss, lambda: (((p - positive) * weights) @ x, (x * (weights * p * (1 - p))[:, None]).T @ x)

    return _newton(assess, x.shape[1], penalty)


def _newton(
    assess: Callable[[Array], tuple[float, Callable[[], tuple[Array, Array]]]], size: int, penalty: float
) -> Array:
    def penalised(w: Array) -> tuple[float, Callable[[], tuple[Array, Array]]]:
        loss, slopes = assess(w)
        return loss + penalty * float(w @ w) / 2, slopes

    w = np.zeros(size)
    loss, slopes = penalised(w)
    for _ in range(50):
        gradient, curvature = slopes()
        step = np.linalg.solve(curvature + penalty * np.eye(size), gradient + penalty * w)
        while (trial := penalised(w - step))[0] > loss and np.abs(step).max() > 1e-6:
            step /= 2
        w, gain, (loss, slopes) = w - step, loss - trial[0], trial
        if gain < 0.01:
            break
    return w
