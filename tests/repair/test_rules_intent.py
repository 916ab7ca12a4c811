"""Odd code gets no finding where its author shows that it is meant, and only there."""

import pytest

from bugsieve.repair.learners.pattern import RULES
from bugsieve.repair.rules.intent_table import INTENTS
from rule_support import findings, rules

IDENTITY = 'return s == "a";'
PAST_END = "all.get(all.size());"


def long_method(statement, head=""):
    return f"{head}\nboolean m(String s) {{\n  a();\n  b();\n  {statement}\n}}"


def test_every_rule_lists_its_signs_of_intent():
    assert set(INTENTS) == {rule.name for rule in RULES}


@pytest.mark.parametrize(
    "statement",
    [
        f"{IDENTITY} // intentionally",
        f"{IDENTITY} // looks wrong, but is deliberate",
        f"{IDENTITY} // not a bug",
        f"{IDENTITY} // NOSONAR",
        f"{IDENTITY} // NOPMD - see above",
        f"{IDENTITY} // the same instance, not an equal one",
        f"// This is done\n  // on purpose.\n  {IDENTITY}",
        f"//noinspection StringEquality\n  {IDENTITY}",
        f"// by design\n  if (c) {{\n    {IDENTITY}\n  }}\n  return false;",
        f"// The comparison by identity is deliberate.\n  c();\n  {IDENTITY}",
        '@SuppressWarnings("ReferenceEquality") boolean is = s == "a";\n  return is;',
        '@SuppressWarnings("bugsieve") boolean is = s == "a";\n  return is;',
    ],
)
def test_a_comment_or_an_annotation_at_the_statement(statement):
    assert findings(long_method(statement)) == []


@pytest.mark.parametrize(
    "statement",
    [
        f"{IDENTITY} // the short form",
        f"{IDENTITY} // BUG: compares identity",
        f"{IDENTITY} // not intentional",
        f"{IDENTITY} // intended to find the letter",
        f"c(); // on purpose\n  {IDENTITY}",
        f"// on purpose\n  c();\n  {IDENTITY}",
        f"//noinspection unchecked\n  {IDENTITY}",
    ],
)
def test_another_comment_hides_nothing(statement):
    assert rules(long_method(statement)) == ["string-identity"]


@pytest.mark.parametrize(
    "head",
    [
        '@SuppressWarnings("all")',
        '@SuppressWarnings({"unchecked", "StringEquality"})',
        '@SuppressWarnings("PMD.UseEqualsToCompareStrings")',
        '@SuppressWarnings("PMD")',
        '@java.lang.SuppressWarnings(value = "java:S4973")',
        '@SuppressFBWarnings(value = "ES_COMPARING_PARAMETER_STRING_WITH_EQ", justification = "quick")',
        '@SuppressFBWarnings("ES")',
        "@SuppressFBWarnings",
        "/** Compares by identity. */",
        "@Test",
        "@org.junit.jupiter.params.ParameterizedTest",
    ],
)
def test_a_mark_on_the_method(head):
    assert findings(long_method(IDENTITY, head)) == []


@pytest.mark.parametrize(
    "head",
    [
        '@SuppressWarnings({"unchecked", "fallthrough", "java:S106", "PMD.ShortMethodName"})',
        '@SuppressFBWarnings(value = "EI_EXPOSE_REP", justification = "all")',
        "/** Intentionally not synchronized. */",
        "@VisibleForTesting",
        "@TestOnly",
    ],
)
def test_another_mark_hides_nothing(head):
    assert rules(long_method(IDENTITY, head)) == ["string-identity"]


def test_a_mark_on_the_class_or_on_the_variable():
    lost_break = "void m(int k) { switch (k) { case 1: n = 5; case 2: n = 7; } }"
    assert rules(lost_break) == ["lost-break"]
    assert findings(lost_break, '@SuppressWarnings("fallthrough") class A') == []
    assert findings("Long none; // a sentinel\nboolean m(Long n) { return n == none; }") == []


def test_a_test_is_not_told_by_its_name():
    named = f"public boolean testLink() {{ {IDENTITY} }} boolean isTestMode() {{ {IDENTITY} }}"
    assert len(findings(named)) == 2
    assert len(findings(named, "class LinkTest")) == 2
    assert len(findings(named, "class A extends TestCase")) == 1


@pytest.mark.parametrize(
    "method",
    [
        f"void m(List<A> all) {{ assertThrows(E.class, () -> {{ {PAST_END} }}); }}",
        f"void m(List<A> all) {{ assertThatThrownBy(() -> {{ {PAST_END} }}).hasMessage(s); }}",
        f"void m(List<A> all) {{ Executable call = () -> {{ {PAST_END} }}; assertThrows(E.class, call); }}",
        f"@Test(expected = E.class) void m(List<A> all) {{ {PAST_END} }}",
        f"@Test(expectedExceptions = E.class) void m(List<A> all) {{ {PAST_END} }}",
        f"void m(List<A> all) {{ thrown.expect(E.class); {PAST_END} }}",
        f"void m(List<A> all) {{ try {{ {PAST_END} Assert.fail(); }} catch (E e) {{ }} }}",
        f"void m(List<A> all) {{ try {{ {PAST_END} }} catch (E e) {{ return; }} fail(); }}",
        f"void m(List<A> all) {{ try {{ {PAST_END} }} catch (E expected) {{ }} }}",
        f"void m(List<A> all) {{ try {{ {PAST_END} }} catch (IndexOutOfBoundsException e) {{ }} }}",
    ],
)
def test_an_expected_exception(method):
    assert findings(method) == []


@pytest.mark.parametrize(
    "method",
    [
        f"@Test void m(List<A> all) {{ {PAST_END} assertThrows(E.class, () -> a()); }}",
        f'void m(List<A> all) {{ try {{ {PAST_END} }} catch (IOException e) {{ fail("expected none"); }} }}',
    ],
)
def test_an_exception_that_is_not_expected(method):
    assert rules(method) == ["off-by-one"]
