"""Signals from a file's relations to the top suspects: use, inheritance, tests, folder and co-change."""

import numpy as np

from bugsieve.arrays import Floats, Ints, group_sums, top_k_positive
from bugsieve.localize.index.postings import counts_of, terms_of
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.signals import Signals

_SEEDS = 8


def neighbour_signals(snapshot: Snapshot, candidates: Ints, first: Floats, mentioned: Floats) -> Signals:
    """Returns the signals of the candidates, which must come best first.

    `first` holds their first-pass scores, and `mentioned` how strongly the report names each.
    """
    files = snapshot.files
    likely = np.exp(first - first[0])
    likely /= likely.sum()
    signals: Signals = {}
    for cause, weights in (("likely", likely), ("named", mentioned)):
        seeds = top_k_positive(weights, _SEEDS)
        relations = _relations(snapshot, candidates, candidates[seeds], weights[seeds])
        signals |= {f"tie.{tie}_{cause}": values for tie, values in relations.items()}
    for name, groups in (("folder", files.folders[candidates]), ("namesake", files.name_groups[candidates])):
        signals[f"tie.{name}"] = np.maximum(group_sums(groups, likely, 0)[groups] - likely, 0)
    tested = np.zeros(len(files.paths))
    for place in np.flatnonzero(files.is_test[candidates]):
        tested[files.classes_under_test(candidates[place])] += likely[place] + mentioned[place]
    return signals | {"tested.by_suspect": tested[candidates]}


def _relations(snapshot: Snapshot, candidates: Ints, seeds: Ints, weights: Floats) -> Signals:
    files, content = snapshot.files, snapshot.content
    users, subtypes = content.match(files.name_terms[seeds]), content.match(files.supertype_terms[seeds])
    used, inherited = np.zeros((2, len(candidates)))
    own = np.zeros(content.size)
    own[seeds] = weights / np.sqrt(np.maximum(users.frequencies, 1))
    wanted = np.concatenate([files.name_terms[candidates], files.supertype_terms[candidates]])
    for seed, weight in zip(seeds, weights, strict=True):
        if len(bag := np.frombuffer(snapshot.bags[seed], np.uint64)):
            found = bag.take(bag.searchsorted(wanted.astype(np.uint64) << 32), mode="clip")
            mentions, supertypes = (counts_of(found) * (terms_of(found) == wanted)).reshape(2, -1)
            used += (
                weight
                * np.log1p(mentions, dtype=np.float64)
                * (files.name_groups[candidates] != files.name_groups[seed])
            )
            inherited += weight * (supertypes > 0)
    return {
        "uses": np.maximum(users.total(own[seeds]) - own, 0)[candidates],
        "extends": subtypes.total(weights / np.sqrt(np.maximum(subtypes.frequencies, 1)))[candidates],
        "used_by": used,
        "extended_by": inherited,
        "changed_with": _co_change(snapshot, seeds, weights)[candidates],
    }


def _co_change(snapshot: Snapshot, seeds: Ints, weights: Floats) -> Floats:
    history = snapshot.history
    commits, seed = history.commits_of(seeds)
    strength = (weights / (np.bincount(seed, minlength=len(seeds)) + 3))[seed] / np.sqrt(
        history.sizes[commits]
    )
    files, places = history.changes_of(commits)
    return group_sums(files, strength[places] * (files != seeds[seed[places]]), snapshot.content.size)
