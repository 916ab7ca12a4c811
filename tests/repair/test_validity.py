import pytest

from bugsieve.repair.filters.validity import Validity
from support import last_method

MEMBERS = "final int limit = 1; String name; int size() { return 0; } void take(int n) { } "
ORIGINAL = "int m(int n, int[] all, boolean on) { use(mystery); %s return n; }"


def flaw(statement, header="package p; class A", modifiers=""):
    fixed = last_method(modifiers + ORIGINAL % statement)
    return Validity(last_method(MEMBERS + modifiers + ORIGINAL % "", header)).flaw(fixed.data, fixed.words)


@pytest.mark.parametrize(
    ("statement", "why"),
    [
        ("n = ;", "syntax"),
        ("n = else;", "out of place"),
        ("1 + 2;", "not a statement"),
        ("break;", "no loop"),
        ("return 1;", "never be reached"),
        ("if (on) return;", "lacks its value"),
        ("n = count;", "`count` is not in scope"),
        ("{ int k = 0; } n = k;", "`k` is not in scope"),
        ("int n = 0;", "declared twice"),
        ("int k = k + 1;", "its own declaration"),
        ("this.count = 1;", "no field"),
        ("missing();", "no method"),
        ("take();", "takes 0 arguments"),
        ("limit = 2;", "final"),
        ("Objects.hash(n);", "not imported"),
        ("if (n) n++;", "does not fit"),
        ("n = name;", "does not fit"),
        ("n = null;", "does not fit"),
        ("n = 1.5;", "does not fit"),
        ("if (n != null) n++;", "cannot be compared"),
        ("n.toString();", "has no"),
        ("n = all.size();", "has no"),
    ],
)
def test_an_evident_flaw_is_named(statement, why):
    assert why in flaw(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "use(mystery, name);",
        "if (name == null) return size();",
        "for (int k : all) { if (k > limit) break; take(k); }",
        "for (int k = 0; on; k++) { } for (int k = 0; on; k++) { }",
        "long wide = n; Object any = n; name = name + n;",
        "Runnable r = () -> { return; };",
        "while (true) { if (on) break; }",
        "switch (n) { case 1: return 2; default: n = Math.max(n, all.length); }",
    ],
)
def test_sound_edits_pass(statement):
    assert flaw(statement) == ""


def test_an_unseen_superclass_may_hold_the_name():
    assert flaw("n = count; missing();", "class A extends B") == ""


def test_a_static_method_has_no_instance():
    assert "not static" in flaw("n = size();", modifiers="static ")
