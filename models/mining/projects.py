"""The list of mined repositories, and where their clones are."""

import csv
import subprocess
import tempfile
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.workspace.git import Repository

PROJECTS = Path(__file__).with_name("projects.tsv")


@dataclass(frozen=True)
class Project:
    name: str
    """GitHub's owner/name."""
    commit: str
    licence: str
    split: str
    """train, valid or test."""


def read_projects(path: Path = PROJECTS) -> list[Project]:
    with path.open(newline="") as lines:
        return [Project(**row) for row in csv.DictReader(lines, delimiter="\t")]


def write_projects(path: Path, projects: list[Project]) -> None:
    with path.open("w", newline="") as lines:
        csv.writer(lines, delimiter="\t").writerows(
            [[field.name for field in fields(Project)], *map(astuple, projects)]
        )


def folder_name(name: str) -> str:
    return name.replace("/", "+")


def clone(origin: str, name: str, clones: Path) -> None:
    """Makes a missing clone, whole or not at all. Git says why if it fails."""
    if not (target := clones / folder_name(name)).exists():
        clones.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=clones) as scratch:
            command = [
                "git",
                "clone",
                "--quiet",
                "--bare",
                "--",
                f"{origin.rstrip('/')}/{name}",
                f"{scratch}/new",
            ]
            if subprocess.run(command).returncode == 0:
                Path(scratch, "new").rename(target)


def find_clone(clones: Path, name: str) -> Repository:
    """The clone of owner/name, bare or not, in CLONES/owner+name."""
    folder = clones / folder_name(name)
    if not folder.is_dir():
        raise InputError(f"no clone of {name} in {folder}")
    return Repository.holding(folder)
