"""BugLocator and Learning to Rank: each is a weighted sum of its signals."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.svm import LinearSVC

from benchmarks.semirfl.training_data import LinearExample
from bugsieve.arrays import Floats, top_k

Scorer = Callable[[Floats], Floats]
_PAIRS_PER_REPORT = 100
"""The number of pairs of a fixed and another file that are drawn for each report."""


def bug_locator(examples: Sequence[LinearExample]) -> Scorer:
    """Fits BugLocator: the weight of the similar reports that gives the best MRR (Zhou et al., 2012)."""

    def reciprocal_rank_sum(share: float) -> float:
        orders = (fixed[top_k(inputs @ [1 - share, share], len(fixed))] for inputs, fixed in examples)
        return sum(1 / (1 + int(order.argmax())) for order in orders if order.any())

    share = max(np.linspace(0, 1, 21).tolist(), key=reciprocal_rank_sum)
    return lambda inputs: inputs @ np.array([1 - share, share])


def learning_to_rank(examples: Sequence[LinearExample]) -> Scorer:
    """Fits a ranking SVM on signals that are scaled to their range in training (Ye et al., 2014)."""
    random = np.random.default_rng(0)
    scale = np.max([inputs.max(0) for inputs, _ in examples], 0) + 1e-9
    differences = np.vstack(
        [
            random.choice(inputs[fixed], _PAIRS_PER_REPORT) - random.choice(inputs[~fixed], _PAIRS_PER_REPORT)
            for inputs, fixed in examples
            if 0 < fixed.sum() < len(fixed)
        ]
    )
    signs = np.resize([1, -1], len(differences))
    weights = (
        LinearSVC(fit_intercept=False, dual=False).fit(differences / scale * signs[:, None], signs).coef_[0]
    )
    return lambda inputs: np.minimum(inputs / scale, 1) @ weights
