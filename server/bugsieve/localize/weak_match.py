"""Tells when nothing in a report points anywhere."""

import numpy as np

from bugsieve.arrays import Flags, Ints
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.postings import Hits

_ENOUGH, _SOME, _LEAST_SHARE = 2.0, 0.5, 0.4


def is_weak(evidence: Evidence, leaders: Ints) -> bool:
    """Whether none of the best files is pointed at, or has the report's telling words in its text or commits.

    Words count by their rarity, in units of a word that only one file has.
    """
    signals = evidence.everywhere
    named = (signals["class.in_prose"] > 0) & (signals["class.length"] > 5)
    if (named + signals["trace.depth"] + signals["link.given"] + (signals["message.rare_literal"] >= 2))[
        leaders
    ].any():
        return False
    telling = evidence.query.telling
    return all(
        _holds_little(hits, telling, leaders) for hits in (evidence.text.words, evidence.history.summaries)
    )


def _holds_little(hits: Hits, telling: Flags, leaders: Ints) -> bool:
    rarity = np.minimum(hits.idf / hits.postings.idf(np.ones(1, np.intp)), 1) * telling
    held = hits.total(rarity)[leaders].max()
    return bool(held < _SOME or (held < _ENOUGH and held < _LEAST_SHARE * rarity.sum()))
