"""Tests are told by their source roots and annotations."""

from pathlib import Path

import pytest

from bugsieve.java.source import Source
from bugsieve.java.test_code import is_test_code

ROOT = Path(Path.cwd().anchor, "work", "tests")
PLAIN = "class A { void testConnection() { } }"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("src/main/java/acme/it/Orders.java", f"package acme.it; {PLAIN}", False),
        ("src/main/java/acme/test/BloodTest.java", f"package acme.test; {PLAIN}", False),
        ("tests/src/main/java/TestTube.java", PLAIN, False),
        ("src/main/java/Rule.java", f"import org.junit.Rule; {PLAIN}", False),
        ("src/acme/tests/BloodTest.java", f"package acme.tests; {PLAIN}", False),
        ("BloodTest.java", "class A { @VisibleForTest void m() { } @BloodTest void n() { } }", False),
        ("latest/A.java", PLAIN, False),
        ("src/test/java/acme/Fixtures.java", f"package acme; {PLAIN}", True),
        ("core/src/integrationTest/java/Data.java", PLAIN, True),
        ("src/testFixtures/java/Data.java", PLAIN, True),
        ("src/it/java/Data.java", PLAIN, True),
        ("test/acme/Data.java", f"package acme; {PLAIN}", True),
        ("src/main/java/Checks.java", "class A { @org.junit.Test public void m() { } }", True),
        ("Checks.java", "class A { @ParameterizedTest void m(int n) { } }", True),
        ("Checks.java", "class A extends TestCase { public void testIt() { } }", True),
        ("Asserts.java", f"import static org.junit.Assert.*;\n{PLAIN}", True),
    ],
)
def test_what_is_test_code(path, text, expected):
    assert is_test_code(ROOT / path, Source(text.encode()), ROOT) == expected
