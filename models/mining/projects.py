"""The list of mined repositories, and where their clones are."""

import csv
from dataclasses import dataclass
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.history.git import Repository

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


def folder_name(name: str) -> str:
    return name.replace("/", "+")


def find_clone(clones: Path, name: str) -> Repository:
    """The clone of owner/name, bare or not, in CLONES/owner+name."""
    folder = clones / folder_name(name)
    if not folder.is_dir():
        raise InputError(f"no clone of {name} in {folder}")
    return Repository.holding(folder)
