"""The code that `--apply` leaves alone."""

from itertools import pairwise
from pathlib import Path

from bugsieve.java.paths import is_generated
from bugsieve.java.source import Method
from bugsieve.repair.suppression import is_silenced


def protection_of(path: Path, method: Method) -> str:
    """Returns why no fix of the method may be written unasked, or an empty string."""
    folders = pairwise(path.parent.parts)
    is_build_output = any(
        outer in ("target", "build") and inner.startswith("generated") for outer, inner in folders
    )
    if is_build_output or is_generated(method.source.data):
        return "the file is generated"
    return "the code is generated or suppresses bugsieve" if is_silenced(method) else ""
