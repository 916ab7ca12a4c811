"""The folder of the learners that the user has added."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.workspace.folders import data_folder

VALID_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)


def learner_folder(name: str = "") -> Path:
    return data_folder() / "learners" / name


def added_names() -> list[str]:
    folders = (path for path in learner_folder().glob("*") if path.is_dir())
    return sorted(path.name for path in folders if VALID_NAME.fullmatch(path.name))


def install(name: str, fill: Callable[[Path], object]) -> None:
    """`fill` writes its files. It takes the place of any added learner of its name, once it is whole."""
    learner_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=learner_folder(), prefix=".") as scratch:
        new, target = Path(scratch, "new"), learner_folder(name)
        new.mkdir()
        fill(new)
        if target.exists():
            target.rename(Path(scratch, "old"))
        new.rename(target)


def remove_learner(name: str) -> None:
    if name not in added_names():
        raise InputError(f"no added learner is named {name}")
    shutil.rmtree(learner_folder(name))
