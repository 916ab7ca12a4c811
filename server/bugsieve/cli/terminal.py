"""Output for people and for programs. Users' text never steers the terminal."""

import json
import re
import sys
import time
from typing import Any

import click

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PROGRESS_PAUSE = 0.2


def plain(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(text: str = "", **style: Any) -> None:
    click.secho(plain(text), **style)


def complain(text: str) -> None:
    click.echo(f"bugsieve: {plain(text)}", err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("x") else "s")


class ProgressLine:
    """One line on a terminal's stderr, shown only once the work takes a while, and gone afterwards."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PROGRESS_PAUSE if sys.stderr.isatty() else float("inf")
        self._width = 0

    def __call__(self, step: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _PROGRESS_PAUSE
            self._draw(f"{step} {done:,}/{total:,}" if total else step)

    def _draw(self, text: str) -> None:
        click.echo(f"\r{text:{self._width}}\r", nl=False, err=True)
        self._width = len(text)

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._draw("")
