"""A project's settings: `bugsieve.toml` at its root, and over that the editor's."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from bugsieve.errors import InputError

FILE = "bugsieve.toml"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """None of them may run a program or send code anywhere: a repository can set them."""

    ranker: Literal["default", "semirfl"] = "default"
    learners: tuple[str, ...] = ()
    """The cascade's order when asked. None means all that are installed."""
    diagnostics: bool = True
    exclude: tuple[str, ...] = ()
    disabled_rules: tuple[str, ...] = ()


def project_root(folder: Path) -> Path:
    """The nearest folder with settings or a repository, or else this one."""
    folders = (folder, *folder.parents)
    return next((one for one in folders if (one / FILE).is_file() or (one / ".git").exists()), folder)


def read_settings(root: Path | None, overrides: Mapping[str, Any] | None = None) -> Settings:
    stored = {}
    if root and (root / FILE).is_file():
        try:
            stored = tomllib.loads((root / FILE).read_text("utf-8-sig"))
            msgspec.convert(stored, Settings)
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise InputError(f"{root / FILE}: {error}") from None
    try:
        return msgspec.convert({**stored, **(overrides or {})}, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"the editor's settings: {error}") from None


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise InputError(f"exclude: {error}") from None


def is_excluded(path: Path, root: Path, settings: Settings) -> bool:
    if not settings.exclude or not path.is_relative_to(root):
        return False
    return _matcher(settings.exclude)(path.relative_to(root).as_posix())
