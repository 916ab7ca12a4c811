"""The signals: each a number for every file, named `cause.detail` after the reason that it gives."""

from typing import TypeAlias

from bugsieve.arrays import Floats

Signals: TypeAlias = dict[str, Floats]
