"""Detects a report that is too vague to point at any file."""

import numpy as np

from bugsieve.arrays import Flags, Ints
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.postings import Hits

_STRONG_OVERLAP, _MIN_OVERLAP, _MIN_SHARE = 2.0, 0.5, 0.4


def is_weak(evidence: Evidence, top_files: Ints) -> bool:
    """Returns True if the report names none of the top files, and shares few informative words with them.

    A file's words are those of its code and of its commit messages. Each counts by its IDF, in units of a
    word that only one file has.
    """
    signals = evidence.file_signals
    named = (signals["class.in_prose"] > 0) & (signals["class.length"] > 5)
    if (named + signals["trace.depth"] + signals["link.given"] + (signals["message.rare_literal"] >= 2))[
        top_files
    ].any():
        return False
    informative = evidence.query.informative
    return all(
        _has_little_overlap(hits, informative, top_files)
        for hits in (evidence.text.words, evidence.history.messages_by_file)
    )


def _has_little_overlap(hits: Hits, informative: Flags, top_files: Ints) -> bool:
    rarity = np.minimum(hits.idf / hits.postings.idf(np.ones(1, np.intp)), 1) * informative
    overlap = hits.total(rarity)[top_files].max()
    return bool(overlap < _MIN_OVERLAP or (overlap < _STRONG_OVERLAP and overlap < _MIN_SHARE * rarity.sum()))
