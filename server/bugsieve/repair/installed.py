"""The learners on this machine: those that ship, and those that the user added."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.folders import data_folder
from bugsieve.repair.candidates import Learner
from bugsieve.repair.learners.neural import FILES, Exported, NeuralLearner
from bugsieve.repair.learners.pattern import PatternLearner
from bugsieve.runtime import MANIFEST, WEIGHTS

SHIPPED = ("edit", "st", "at", "sr")
_RESERVED = (PatternLearner.name, *SHIPPED, "mutate", "lm", "endpoint")
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)


def _added() -> Path:
    return data_folder() / "learners"


def network_folders() -> dict[str, Path]:
    """In the cascade's order. A team's own learner knows its code best, so it comes first."""
    added = sorted(path for path in _added().glob("*") if path.is_dir() and _NAME.fullmatch(path.name))
    return {path.name: path for path in added} | {name: WEIGHTS / name for name in SHIPPED}


def choose_learners(names: Sequence[str] | None = None, disabled_rules: Sequence[str] = ()) -> list[Learner]:
    """All of them, or those named. A network loads when it first runs."""
    learners: dict[str, Learner] = {PatternLearner.name: PatternLearner(disabled_rules)}
    learners |= {name: NeuralLearner(name, folder) for name, folder in network_folders().items()}
    if unknown := [name for name in names or () if name not in learners]:
        raise InputError(f"no learner is named {unknown[0]}; there are {', '.join(learners)}")
    return [learners[name] for name in dict.fromkeys(names or learners)]


def add_learner(folder: Path) -> str:
    """Copies an exported learner, in place of any added one of its name.

    One that still bears the name of the learner that it was trained from is named after its folder.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    name = Exported(folder).manifest.name
    name = folder.resolve().name if name in _RESERVED else name
    if name in _RESERVED or not _NAME.fullmatch(name):
        raise InputError(f"a learner cannot be added as {name!r}; export it with another --name")
    _added().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_added(), prefix=".") as scratch:
        new, target = Path(scratch, "new"), _added() / name
        new.mkdir()
        for file in (MANIFEST, *FILES):
            shutil.copyfile(folder / file, new / file)
        if target.exists():
            target.rename(Path(scratch, "old"))
        new.rename(target)
    return name


def remove_learner(name: str) -> None:
    if name in SHIPPED or name not in network_folders():
        raise InputError(f"no added learner is named {name}")
    shutil.rmtree(_added() / name)
