"""Finds in a build's output why it failed."""

import re

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_COMPILE_ERROR = re.compile(
    r"^(?!.*\[(?:WARN|INFO))(?:\[ERROR\] +)?(.*\.java:(?:\d+: error:|\[\d+(?:,\d+)?\](?! warning:)) .*)",
    re.MULTILINE,
)
_OTHER_ERROR = re.compile(
    r"^\[(?:ERROR|FATAL)\] +(?!COMPILATION)(\S.*)|What went wrong:\s+(.*(?:\n *> .*)*)", re.MULTILINE
)
_LONGEST = 400


def without_colours(output: str) -> str:
    return _COLOUR.sub("", output)


def compile_error(output: str) -> str:
    """Returns javac's first error, as Maven or javac itself prints it, or an empty string."""
    found = _COMPILE_ERROR.search(without_colours(output))
    return found[1].strip()[-_LONGEST:] if found else ""


def failure_message(output: str) -> str:
    other = _OTHER_ERROR.search(plain := without_colours(output))
    message = compile_error(plain) or (other[other.lastindex or 0][:_LONGEST] if other else plain[-_LONGEST:])
    return " ".join(message.split())
