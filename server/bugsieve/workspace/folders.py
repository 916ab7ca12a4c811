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
    """Returns a folder's modification time, which changes when it is replaced, or 0 if it is missing."""
    return folder.stat().st_mtime_ns if folder.exists() else 0


def path_digest(folder: Path) -> str:
    """Returns a file name that identifies a project's folder. Stored issues are found by it."""
    return sha256(os.fsencode(folder)).hexdigest()[:20]


def write_whole(path: Path, data: bytes) -> None:
    """Writes atomically: if the process dies, the file has its old content or its new. It keeps its mode."""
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
