"""Gathers each set's training pairs: its own split, or for BFP whatever can stand in for one."""

import pickle
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import click
from tqdm import tqdm

from benchmarks.fixfilterfix.abstraction import Abstraction
from benchmarks.fixfilterfix.cropping import cropped
from benchmarks.fixfilterfix.form import parsed, plain, to_java
from benchmarks.fixfilterfix.sets import BFP, MEDIUM, SMALL, Sets, Words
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
"""Of the training examples, when BFP's official split is missing."""
_LONGEST = {SMALL: 46, MEDIUM: 94}
"""In tokens without needless parentheses."""
_CROPS = 3
_MINED_CHARACTERS = 2500
_COMMENT, _NAME = re.compile(r"(?s:/\*.*?\*/)|//.*"), re.compile(r"\w+")


def _abstracted(buggy: str, fixed: str, idioms: frozenset[str]) -> tuple[Words, Words] | None:
    """In BFP's form, if the fix is one that BFP would hold."""
    before, after = detach(buggy.encode()), detach(fixed.encode())
    if before is None or after is None or before.node.type != "method_declaration":
        return None
    pair = (abstraction := Abstraction(idioms)).pair(before, after)
    if abstraction.brings_ids:
        return None
    old, new = (parsed([ANNOTATION.sub("", " ".join(words))]) for words in pair)
    return (plain(old), plain(new)) if old and new else None


def _anew(pairs: Iterable[tuple[Words, Words] | None], idioms: frozenset[str]) -> Pairs:
    """With their ids numbered again, and no other idioms than these."""
    found = (pair and _abstracted(" ".join(pair[0]), " ".join(pair[1]), idioms) for pair in pairs)
    return list(filter(None, found))


def _mined(folder: Path, idioms: frozenset[str], cache: Path) -> Pairs:
    """All that mining found: BFP also holds the changes to logging and modifiers that cleaning drops."""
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
    """CodeXGLUE's training split."""
    sides = (folder / name.removeprefix("bfp-") / f"train.buggy-fixed.{side}" for side in ("buggy", "fixed"))
    buggy, fixed = ([to_java(line.strip()) for line in path.read_text().splitlines()] for path in sides)
    return list(zip(buggy, fixed, strict=True))


def _substitutes(sets: Sets, name: str, mined: Path, cache: Path) -> dict[str, Pairs]:
    idioms, most, random = sets.form.idioms, _LONGEST[name], Random(0)

    def fitting(pairs: Pairs) -> Pairs:
        long = (cropped(*pair, most, random) for pair in pairs if len(pair[0]) > most)
        return [pair for pair in pairs if len(pair[0]) <= most] + _anew(long, idioms)

    own = {size: sets.pairs(size, "train") for size in BFP}
    crops = (cropped(*pair, most, random) for pairs in own.values() for pair in pairs for _ in range(_CROPS))
    reviews = (row for size in ("small", "medium") for row in sets.rows(f"reviews-{size}-train"))
    return {
        OWN: own[SMALL] + own[MEDIUM] * (name == MEDIUM),
        CROPPED: _anew(dict.fromkeys(crops), idioms),
        REVIEWED: fitting(_anew(((to_java(row.buggy), to_java(row.fixed)) for row in reviews), idioms)),
        MINED: fitting(_mined(mined, idioms, cache)),
    }


def _fixes(pairs: Pairs, source: str) -> Iterator[Fix]:
    """A field of the class marks a pair from another source, so that a learner can tell the styles apart."""
    context = f"class C {{ {f'int {source};' * (source in (REVIEWED, MINED))} {HOLE} }}"
    for buggy, fixed in pairs:
        pair = Pair(source, "", "", "", " ".join(buggy), " ".join(fixed), context, 1)
        if (
            buggy != fixed
            and (method := pair.method(pair.buggy))
            and not method.broken
            and method.words == buggy
        ):
            yield Fix(pair, describe(method), diff(buggy, fixed, HUNK_GAP))


def _without_test_inputs(sets: Sets, sources: dict[str, Pairs]) -> dict[str, Pairs]:
    """The key ignores parentheses and literals, so it removes more than the exact matches."""
    held = (pair for name in BFP for split in ("test", "valid") for pair in sets.pairs(name, split))
    inputs = {abstract_key(buggy, sets.form.idioms) for buggy, _ in held}
    return {
        source: [
            pair for pair in dict.fromkeys(pairs) if abstract_key(pair[0], sets.form.idioms) not in inputs
        ]
        for source, pairs in sources.items()
    }


def prepare(sets: Sets, name: str, out: Path, mined: Path, official: Path | None) -> dict[str, int]:
    """Writes a folder for `models.repair.train`, and counts each source's pairs."""
    out.mkdir(parents=True, exist_ok=True)
    if name not in BFP:
        sources = {OWN: sets.pairs(name, "train")}
    elif official:
        sources = {OWN: _official(official, name)}
    else:
        sources = _without_test_inputs(sets, _substitutes(sets, name, mined, out.parent / "mined.pickle"))
    fixes = {source: list(_fixes(pairs, source)) for source, pairs in sources.items()}
    weighted = [
        fix._replace(weight=SHARES[source] / len(own)) for source, own in fixes.items() for fix in own
    ]
    write_fixes(out, "train", weighted)
    write_fixes(out, "valid", list(_fixes(sets.pairs(name, "valid"), OWN)))
    write_projects(out / "projects.tsv", [])
    return {source: len(own) for source, own in fixes.items()}
