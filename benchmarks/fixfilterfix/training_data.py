"""Gathers each data set's training pairs: its own split, or substitutes where BFP's is missing."""

import pickle
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import click
from tqdm import tqdm

from benchmarks.fixfilterfix.abstraction import Abstraction
from benchmarks.fixfilterfix.bfp_format import normalized_tokens, parse_tokens, to_java
from benchmarks.fixfilterfix.cropping import cropped
from benchmarks.fixfilterfix.datasets import BFP, MEDIUM, SMALL, Datasets, Words
from bugsieve.java.diff import diff
from bugsieve.java.features import describe
from bugsieve.java.source import detach
from bugsieve.workspace.folders import write_whole
from models.mining.clean import HUNK_GAP
from models.mining.fixes import Fix, write_fixes
from models.mining.pairs import HOLE, Pair, read_pairs
from models.mining.projects import write_projects
from models.mining.rules import ANNOTATION, abstract_key

Pairs = list[tuple[Words, Words]]
OWN, CROPPED, REVIEWED, MINED = "own", "cropped", "reviewed", "mined"
SHARES = {OWN: 0.2, CROPPED: 0.2, REVIEWED: 0.2, MINED: 0.4}
"""Each source's share of the training examples, when BFP's official split is missing."""
_MAX_TOKENS = {SMALL: 46, MEDIUM: 94}
"""The longest method of each size, in tokens, not counting redundant parentheses."""
_CROPS = 3
_MINED_CHARACTERS = 2500
_COMMENT, _NAME = re.compile(r"(?s:/\*.*?\*/)|//.*"), re.compile(r"\w+")


def _abstracted(buggy: str, fixed: str, idioms: frozenset[str]) -> tuple[Words, Words] | None:
    """Returns the pair abstracted as in BFP, or None if BFP would not hold such a fix."""
    before, after = detach(buggy.encode()), detach(fixed.encode())
    if before is None or after is None or before.node.type != "method_declaration":
        return None
    pair = (abstraction := Abstraction(idioms)).pair(before, after)
    if abstraction.has_new_ids:
        return None
    old, new = (parse_tokens([ANNOTATION.sub("", " ".join(words))]) for words in pair)
    return (normalized_tokens(old), normalized_tokens(new)) if old and new else None


def _reabstracted(pairs: Iterable[tuple[Words, Words] | None], idioms: frozenset[str]) -> Pairs:
    """Abstracts the pairs again, which renumbers their ids and keeps only these idioms."""
    found = (pair and _abstracted(" ".join(pair[0]), " ".join(pair[1]), idioms) for pair in pairs)
    return list(filter(None, found))


def _mined(folder: Path, idioms: frozenset[str], cache: Path) -> Pairs:
    """Returns the mined pairs before cleaning, since BFP also holds changes to logging and modifiers."""
    if not cache.exists():
        if not any(folder.glob("*.jsonl.gz")):
            raise click.ClickException(
                "nothing was mined: fill WORK/clones, or pass --clone-from or --official"
            )
        common = set(_NAME.findall(" ".join(idioms)))
        found = [
            _abstracted(pair.buggy, pair.fixed, idioms)
            for path in tqdm(sorted(folder.glob("*.jsonl.gz")), "mined pairs", mininterval=30)
            for pair in read_pairs(path)
            if len(pair.buggy) <= _MINED_CHARACTERS
            if common.issuperset(
                set(_NAME.findall(_COMMENT.sub("", pair.fixed))) - set(_NAME.findall(pair.buggy))
            )
        ]
        write_whole(cache, pickle.dumps(list(filter(None, found))))
    pairs: Pairs = pickle.loads(cache.read_bytes())
    return pairs


def _official(folder: Path, name: str) -> Pairs:
    """Reads CodeXGLUE's training split."""
    sides = (folder / name.removeprefix("bfp-") / f"train.buggy-fixed.{side}" for side in ("buggy", "fixed"))
    buggy, fixed = ([to_java(line.strip()) for line in path.read_text().splitlines()] for path in sides)
    return list(zip(buggy, fixed, strict=True))


def _substitutes(datasets: Datasets, name: str, mined: Path, cache: Path) -> dict[str, Pairs]:
    idioms, max_tokens, random = datasets.bfp_format.idioms, _MAX_TOKENS[name], Random(0)

    def within_length(pairs: Pairs) -> Pairs:
        long = (cropped(*pair, max_tokens, random) for pair in pairs if len(pair[0]) > max_tokens)
        return [pair for pair in pairs if len(pair[0]) <= max_tokens] + _reabstracted(long, idioms)

    own = {size: datasets.pairs(size, "train") for size in BFP}
    crops = (
        cropped(*pair, max_tokens, random) for pairs in own.values() for pair in pairs for _ in range(_CROPS)
    )
    reviews = (row for size in ("small", "medium") for row in datasets.rows(f"reviews-{size}-train"))
    return {
        OWN: own[SMALL] + own[MEDIUM] if name == MEDIUM else own[SMALL],
        CROPPED: _reabstracted(dict.fromkeys(crops), idioms),
        REVIEWED: within_length(
            _reabstracted(((to_java(row.buggy), to_java(row.fixed)) for row in reviews), idioms)
        ),
        MINED: within_length(_mined(mined, idioms, cache)),
    }


def _fixes(pairs: Pairs, source: str) -> Iterator[Fix]:
    """Yields the pairs as fixes.

    A field of the class marks reviews and mined pairs, so that a learner can tell their styles from BFP's.
    """
    marker = f"int {source};" if source in (REVIEWED, MINED) else ""
    context = f"class C {{ {marker} {HOLE} }}"
    for buggy, fixed in pairs:
        pair = Pair(source, "", "", "", " ".join(buggy), " ".join(fixed), context, 1)
        if (
            buggy != fixed
            and (method := pair.method(pair.buggy))
            and not method.broken
            and method.words == buggy
        ):
            yield Fix(pair, describe(method), diff(buggy, fixed, HUNK_GAP))


def _without_test_inputs(datasets: Datasets, sources: dict[str, Pairs]) -> dict[str, Pairs]:
    """Removes the pairs that match a test or validation input, ignoring parentheses and literals."""
    held = (pair for name in BFP for split in ("test", "valid") for pair in datasets.pairs(name, split))
    inputs = {abstract_key(buggy, datasets.bfp_format.idioms) for buggy, _ in held}
    return {
        source: [
            pair
            for pair in dict.fromkeys(pairs)
            if abstract_key(pair[0], datasets.bfp_format.idioms) not in inputs
        ]
        for source, pairs in sources.items()
    }


def prepare(datasets: Datasets, name: str, out: Path, mined: Path, official: Path | None) -> dict[str, int]:
    """Writes a folder for `models.repair.train`, and counts each source's pairs."""
    out.mkdir(parents=True, exist_ok=True)
    if name not in BFP:
        sources = {OWN: datasets.pairs(name, "train")}
    elif official:
        sources = {OWN: _official(official, name)}
    else:
        sources = _without_test_inputs(
            datasets, _substitutes(datasets, name, mined, out.parent / "mined.pickle")
        )
    fixes = {source: list(_fixes(pairs, source)) for source, pairs in sources.items()}
    weighted = [
        fix._replace(weight=SHARES[source] / len(own)) for source, own in fixes.items() for fix in own
    ]
    write_fixes(out, "train", weighted)
    write_fixes(out, "valid", list(_fixes(datasets.pairs(name, "valid"), OWN)))
    write_projects(out / "projects.tsv", [])
    return {source: len(own) for source, own in fixes.items()}
