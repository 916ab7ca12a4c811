"""Tells when nothing in a report points anywhere."""

import numpy as np

from bugsieve.arrays import Ints
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.terms import packed_terms, unpack

_COMPLAINT = unpack(
    packed_terms(
        b"anymore app application bad broke broken bug crash error expected fail failure fix get got happen hello "
        b"help hi issue like look need nothing please problem program properly really seem since something "
        b"sometimes still thank thing today try urgent use work wrong yesterday"
    )
)
_ENOUGH, _SOME, _LEAST_SHARE = 2.5, 0.6, 0.5


def is_weak(evidence: Evidence, leaders: Ints) -> bool:
    """Whether none of the best files is pointed at, or holds the telling words of the report.

    Words count by their rarity, in units of a word that only one file has.
    """
    signals = evidence.everywhere
    named = (signals["class.in_prose"] > 0) & (signals["class.length"] > 5)
    if (named + signals["trace.depth"] + signals["link.given"] + (signals["message.rare_literal"] >= 2))[
        leaders
    ].any():
        return False
    hits, words = evidence.text.words, evidence.query.words
    unit = hits.postings.idf(np.ones(1, np.intp))[0]
    rarity = np.minimum(hits.idf / unit, 1) * ~np.isin(words.ids, _COMPLAINT)
    held = hits.total(rarity)[leaders].max()
    return bool(held < _SOME or (held < _ENOUGH and held < _LEAST_SHARE * rarity.sum()))
