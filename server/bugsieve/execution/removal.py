"""Removes what a run left, whatever permissions it gave it."""

import os
import shutil
import stat


def remove(path: str) -> None:
    """Removes a file, link or folder if it exists. It never follows a link."""
    if not os.path.lexists(path):
        return
    if os.path.islink(path) or not os.path.isdir(path):
        if os.name == "nt" and not os.path.islink(path):  # where a read-only file cannot be deleted
            os.chmod(path, stat.S_IRWXU)
        os.unlink(path)
        return
    os.chmod(path, stat.S_IRWXU)
    for parent, folders, files in os.walk(path):
        for name in folders + files if os.name == "nt" else folders:
            if not os.path.islink(entry := os.path.join(parent, name)):
                os.chmod(entry, stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)
