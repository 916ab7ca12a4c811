"""What a Java file's path and first lines say about it."""

import re

_TEST = re.compile(
    r"(?:^|[/.-])(?:tests?|testsuite|testsrc|testcases?|it|itests?|[a-z]+Test|testFixtures|JUnit Tests)[/.]"
    r"|(?:Tests?|TestCase|[a-z]IT)\.java$|(?:^|/)Test[A-Z]\w*\.java$"
)
_GENERATED = re.compile(
    rb"^@(?:[\w.]+\.)?Generated\b|\bDO NOT (?:EDIT|MODIFY)\b(?! THIS METHOD)"
    rb"|^\W*(?i:(?:this (?:file|code|class) (?:is|was) )?(?:auto-?|automatically )?generated (?:by|from))\b",
    re.MULTILINE,
)
_TEST_AFFIX = re.compile(r"^Test(?=[A-Z])|(?:Integration|Unit)?(?:Tests?|TestCase|IT)$")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path.rpartition("src/main/")[2].replace("java/it/", "")))


def subject_name(test: str) -> str:
    """Returns the name of the class that a test class is named after."""
    return _TEST_AFFIX.sub("", test)


def is_generated(data: bytes) -> bool:
    """Returns True if the start of the file has a code generator's mark."""
    return bool(_GENERATED.search(data, 0, 2000))
