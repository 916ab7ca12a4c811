"""Feature attribution by ablation: the ranker scores a file again without each group of signals in turn."""

import numpy as np

from bugsieve.arrays import Ints
from bugsieve.localize.rankers.default import Shortlist

_MIN_EFFECT = 0.01
_SAME_CAUSE = {"fixed": "changed"}
_NO_CAUSE = ("size", "kind", "report")


def top_causes(shortlist: Shortlist, places: Ints) -> list[list[str]]:
    """Returns, for the candidates at these indices, the causes that raised the score, strongest first."""
    prefixes = [name.partition(".")[0] for name in shortlist.signals]
    of_column = np.array([_SAME_CAUSE.get(prefix, prefix) for prefix in prefixes])
    names = [name for name in dict.fromkeys(of_column.tolist()) if name not in _NO_CAUSE]
    columns = of_column == np.array(names)[:, None]
    baseline = np.sort(shortlist.inputs, axis=0)[(len(shortlist.inputs) - 1) // 4]  # the lower quartile
    if len(shortlist.inputs) == 1:
        baseline = np.zeros_like(baseline)
    rows = shortlist.inputs[places]
    row, cause = np.nonzero((rows > baseline).astype(np.float32) @ columns.T.astype(np.float32))
    scores = shortlist.score(np.vstack([rows, np.where(columns[cause], baseline, rows[row])]))
    effects = np.zeros((len(rows), len(names)))
    effects[row, cause] = scores[row] - scores[len(rows) :]
    return [[names[n] for n in np.argsort(-one, kind="stable") if one[n] > _MIN_EFFECT] for one in effects]
