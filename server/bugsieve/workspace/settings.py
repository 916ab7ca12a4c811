"""Reads the project's and the user's settings from their files. The editor's override both."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from bugsieve.errors import InputError
from bugsieve.workspace.folders import config_folder

FILE, USER_FILE = "bugsieve.toml", "settings.toml"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """A project's settings. A repository can set them, so none may run a program or send code anywhere."""

    ranker: Literal["default", "semirfl"] = "default"
    learners: tuple[str, ...] = ()
    """The cascade's learners, in order. Empty means all that are installed."""
    diagnostics: bool = True
    exclude: tuple[str, ...] = ()
    disabled_rules: tuple[str, ...] = ()
    encoding: str = ""
    """The encoding of source files that are not UTF-8, where the build does not name one."""


class UserSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The user's own settings, which may run a program, download or send code. No repository can set them."""

    compile: bool = True
    lm_model: str = "HuggingFaceTB/SmolLM2-135M"
    endpoint: Annotated[
        str, msgspec.Meta(pattern=r"^(https?://[^\s/\[\]]*(\[[0-9a-fA-F:]+\])?(:\d+)?(/\S*)?)?$")
    ] = ""
    endpoint_model: str = ""
    endpoint_timeout: Annotated[float, msgspec.Meta(gt=0, le=3600)] = 60
    classpath: dict[str, str] | str = ""
    """For each project's folder. One string holds for all projects."""
    budget: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 60

    def classpath_of(self, root: Path) -> str:
        """Returns the classpath that is set for the project, or for the nearest folder around it."""
        if isinstance(self.classpath, str):
            return self.classpath
        listed = {Path(folder).expanduser().resolve(): value for folder, value in self.classpath.items()}
        return next((listed[folder] for folder in (root, *root.parents) if folder in listed), "")


_Kind = TypeVar("_Kind", Settings, UserSettings)
_USER_KEYS = frozenset(UserSettings.__struct_encode_fields__)


def project_root(folder: Path) -> Path:
    """Returns the nearest folder with settings or a repository, or else this one."""
    folders = (folder, *folder.parents)
    return next((one for one in folders if (one / FILE).is_file() or (one / ".git").exists()), folder)


def repository_root(path: Path) -> Path | None:
    return next((folder for folder in path.parents if (folder / ".git").exists()), None)


def _read(kind: type[_Kind], path: Path | None, overrides: Mapping[str, Any] | None) -> _Kind:
    stored = {}
    if path and path.is_file():
        try:
            stored = tomllib.loads(path.read_text("utf-8-sig"))
            if kind is Settings and (user_keys := _USER_KEYS.intersection(stored)):
                raise ValueError(
                    f"a project cannot set `{min(user_keys)}`; it belongs in {config_folder() / USER_FILE}"
                )
            msgspec.convert(stored, kind)
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise InputError(f"{path}: {error}") from None
    given = {
        key: value
        for key, value in (overrides or {}).items()
        if (key in _USER_KEYS) == (kind is not Settings)
    }
    try:
        return msgspec.convert(stored | given, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"the editor's settings: {error}") from None


def read_settings(root: Path | None, overrides: Mapping[str, Any] | None = None) -> Settings:
    return _read(Settings, root and root / FILE, overrides)


def read_user_settings(overrides: Mapping[str, Any] | None = None) -> UserSettings:
    return _read(UserSettings, config_folder() / USER_FILE, overrides)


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
