"""Reads which tests passed and failed from JUnit's XML, and which failed from a build's log."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from bugsieve.execution.builds.messages import without_colours

_NAME = r"[\w$]+"
_CLASS = rf"(?:{_NAME}\.)*[A-Z][\w$]*"
_FAILED = r" +(?:-- )?Time elapsed: [\d.,]+ s(?:ec)? +<<< (?:FAILURE|ERROR)!"
_PARAMETERS = r"(?:[(\[].{0,300})?"
_SUREFIRE_2 = rf"(?P<method>{_NAME})(?:[\[{{].{{0,300}})?\((?P<holder>(?:{_NAME}\.)+[A-Z][\w$]*)\){_FAILED}"
_SUREFIRE_3 = rf"(?<!\()(?P<holder>{_CLASS})(?:\.(?P<method>[a-z_][\w$]*){_PARAMETERS})?{_FAILED}"
_SUREFIRE_CLASS = rf"<<< (?:FAILURE|ERROR)! -+ in (?P<holder>{_CLASS})"
_SUREFIRE_SUMMARY = rf"\[ERROR\] {{3}}(?P<holder>{_CLASS})(?:>{_CLASS})?\.(?P<method>{_NAME})(?:[: (\[]|$)"
_GRADLE = rf"(?P<holder>{_CLASS}) > (?:(?P<method>{_NAME}){_PARAMETERS}|.{{0,300}}) FAILED\s*$"
_IN_LOG = [
    re.compile(rf"(?<![\w$.]){pattern}")
    for pattern in (_SUREFIRE_2, _SUREFIRE_3, _SUREFIRE_CLASS, _SUREFIRE_SUMMARY, _GRADLE)
]
_XML_START = re.compile(r"\ufeff?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*(?=<testsuites?\b)", re.DOTALL)
_KEPT_TRACE = 8000


class ReportedTest(NamedTuple):
    holder: str
    """Its class. Gradle's log and Maven's summary leave out the package."""
    name: str
    """Its method, perhaps with parameters, or its display name."""
    failure: str
    """With the stack trace. It is empty if the test passed."""

    @property
    def method(self) -> str:
        found = re.fullmatch(rf"({_NAME})(?:[(\[{{].*)?", self.name, re.DOTALL)
        return found[1] if found else ""


def _cases(root: ElementTree.Element) -> Iterator[ReportedTest]:
    for suite in root.iter("testsuite"):
        for case in (one for one in suite.findall("testcase") if one.find("skipped") is None):
            names = case.get("classname", ""), suite.get("name", "")
            holder = next((name for name in names if re.fullmatch(r"[\w$.]+", name)), names[0])
            name = "" if case.get("name") in (holder, "initializationError") else case.get("name", "")
            problem = next((one for one in case if one.tag in ("failure", "error")), None)
            said = (
                ""
                if problem is None
                else (problem.text or "").strip() or problem.get("message") or "it fails"
            )
            yield ReportedTest(holder, name, said[:_KEPT_TRACE])


def read_reports(folder: Path) -> list[ReportedTest]:
    found: list[ReportedTest] = []
    for path in sorted(folder.glob("TEST-*.xml")):
        with suppress(OSError, ElementTree.ParseError):
            found += _cases(ElementTree.parse(path).getroot())
    return found


def failing_in(report: str) -> list[ReportedTest]:
    """Returns the failing tests of a Maven or Gradle log, or of JUnit's XML."""
    if start := _XML_START.match(report):
        with suppress(ElementTree.ParseError):
            return [one for one in _cases(ElementTree.fromstring(report[start.end() :])) if one.failure]
    marks = ("<<< ", "[ERROR]   ", " FAILED")
    lines = (line[:1000] for line in without_colours(report).splitlines() if any(m in line for m in marks))
    matches = (next(filter(None, (one.search(line) for one in _IN_LOG)), None) for line in lines)
    named = ((one["holder"], one.groupdict().get("method") or "") for one in matches if one)
    return [ReportedTest(holder, method, "it fails") for holder, method in dict.fromkeys(named)]
