"""The learners on this machine: those that ship, and those that the user added."""

import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.inference.runtime import MANIFEST, WEIGHTS
from bugsieve.repair.candidates import ENDPOINT, LM, MUTATE, PATTERN, SHIPPED, Learner
from bugsieve.repair.learners.lm.learner import LanguageLearner
from bugsieve.repair.learners.mutate import MutateLearner
from bugsieve.repair.learners.neural.learner import FILES, Exported, NeuralLearner
from bugsieve.repair.learners.pattern import PatternLearner
from bugsieve.workspace.folders import data_folder

ASKED_MUTATIONS = 300
"""Without tests to try them, the other candidates of `mutate` have no chance to be shown."""
_JUDGED_MUTATIONS = 1200
_RESERVED = (PATTERN, *SHIPPED, MUTATE, LM, ENDPOINT)
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)


def _folder(name: str = "") -> Path:
    return data_folder() / "learners" / name


def added_names() -> list[str]:
    return sorted(path.name for path in _folder().glob("*") if path.is_dir() and _NAME.fullmatch(path.name))


def language_learner(folder: Path, threads: int = 0) -> LanguageLearner:
    sources: list[Learner] = [MutateLearner(_JUDGED_MUTATIONS), NeuralLearner("edit", WEIGHTS / "edit")]
    return LanguageLearner(folder, sources, threads)


def choose_learners(names: Sequence[str] = (), disabled_rules: Sequence[str] = ()) -> list[Learner]:
    """All of them, or those named. A team's own learner knows its code best, so it leads the networks.

    A project may name `lm` for those who have it. Only the user's own settings bring in `endpoint`.
    """
    added = added_names()
    listed: list[Learner] = [
        PatternLearner(disabled_rules),
        *(NeuralLearner(name, _folder(name)) for name in added if name != LM),
        *(NeuralLearner(name, WEIGHTS / name) for name in SHIPPED),
        MutateLearner(ASKED_MUTATIONS),
        *([language_learner(_folder(LM))] if LM in added else []),
    ]
    learners = {learner.name: learner for learner in listed}
    if unknown := [name for name in names if name not in (*learners, LM, ENDPOINT)]:
        raise InputError(f"no learner is named {unknown[0]}; there are {', '.join(learners)}")
    return [learners[name] for name in dict.fromkeys(names or learners) if name in learners]


def _install(name: str, fill: Callable[[Path], object]) -> None:
    """It takes the place of any added learner of its name, once it is whole."""
    _folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_folder(), prefix=".") as scratch:
        new, target = Path(scratch, "new"), _folder(name)
        new.mkdir()
        fill(new)
        if target.exists():
            target.rename(Path(scratch, "old"))
        new.rename(target)


def add_learner(folder: Path) -> str:
    """Copies an exported learner. One that still bears a shipped learner's name is named after its folder."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    name = Exported(folder).manifest.name
    name = folder.resolve().name if name in _RESERVED else name
    if name in _RESERVED or not _NAME.fullmatch(name):
        raise InputError(f"a learner cannot be added as {name!r}; export it with another --name")
    _install(name, lambda new: [shutil.copyfile(folder / file, new / file) for file in (MANIFEST, *FILES)])
    return name


def add_language_model(model: str, progress: Progress) -> None:
    from bugsieve.inference.lm.prepare import prepare

    _install(LM, lambda new: prepare(model, new, progress))


def remove_learner(name: str) -> None:
    if name not in added_names():
        raise InputError(f"no added learner is named {name}")
    shutil.rmtree(_folder(name))
