"""Where bugsieve keeps things outside the user's project, and how it writes there."""

import os
import tempfile
from hashlib import sha256
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("BUGSIEVE_CACHE_DIR") or platformdirs.user_cache_dir("bugsieve", False))


def data_folder() -> Path:
    return Path(os.environ.get("BUGSIEVE_DATA_DIR") or platformdirs.user_data_dir("bugsieve", False))


def config_folder() -> Path:
    return Path(os.environ.get("BUGSIEVE_CONFIG_DIR") or platformdirs.user_config_dir("bugsieve", False))


def stamp(folder: Path) -> int:
    """It changes when the folder is replaced."""
    return folder.stat().st_mtime_ns if folder.exists() else 0


def name_for(folder: Path) -> str:
    """A file name that stands for a project's folder."""
    return sha256(os.fsencode(folder)).hexdigest()[:20]


def write_whole(path: Path, data: bytes) -> None:
    """The file has its old content or its new one, whenever the process dies. It keeps its mode."""
    path = path.resolve()
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".bugsieve-")
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if path.exists():
            os.chmod(name, path.stat().st_mode)
        os.replace(name, path)
    finally:
        Path(name).unlink(missing_ok=True)
