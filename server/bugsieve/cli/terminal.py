"""Prints text and JSON. Control characters in users' text never reach the terminal."""

import json
import re
import sys
import time
from typing import Any

import click

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_REDRAW_SECONDS = 0.2


def sanitize(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(text: str = "", **style: Any) -> None:
    click.secho(sanitize(text), **style)


def print_error(text: str) -> None:
    click.echo(f"bugsieve: {sanitize(text)}", err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))


def pluralize(number: int, noun: str) -> str:
    """Returns a number with its noun: "1 fix", "1,200 fixes"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}{'es' if noun.endswith('x') else 's'}"


class ProgressLine:
    """One line on a terminal's stderr, shown only once the work takes a while, and gone afterwards."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _REDRAW_SECONDS if sys.stderr.isatty() else float("inf")
        self._width = 0

    def __call__(self, step: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW_SECONDS
            self._draw(f"{step} {done:,}/{total:,}" if total else step)

    def _draw(self, text: str) -> None:
        click.echo(f"\r{text:{self._width}}\r", nl=False, err=True)
        self._width = len(text)

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._draw("")
