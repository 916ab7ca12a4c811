"""Ranking features, called signals: a number for every file, named `cause.detail` after the reason shown."""

from typing import TypeAlias

from bugsieve.arrays import Floats

Signals: TypeAlias = dict[str, Floats]
