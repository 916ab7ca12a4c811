"""The compiler's part of the `invalid` filter."""

import pytest

from bugsieve.java.jvm.checker import checker_for
from bugsieve.java.source import Source
from support import needs

pytestmark = needs("javac")
TEXT = """package shop;
import org.absent.Library;
class Cart extends Missing {
    final int size;
    Cart(int n) { size = n; }
    @Override public <T> int total(Item item, T... rest) {
        int sum = item.cents() + inherited;
        return sum + Library.tax();
    }
    void other() { alsoInherited++; }
}
"""


@pytest.fixture
def errors(project):
    project.write(
        "src/main/java/shop/Item.java",
        "package shop; class Item { int cents() { return 1; } int read() throws Exception { return 1; } }",
    )
    checker = checker_for(project.write("src/main/java/shop/Cart.java", TEXT))

    def run(number, *edits):
        method = Source(TEXT.encode()).methods[number]
        return checker.method_errors(
            method, [method.data.replace(old.encode(), new.encode()) for old, new in edits]
        )

    return run


def test_only_what_an_edit_brings_in_is_an_error(errors):
    found = errors(
        1,
        ("+ inherited", "- inherited"),
        ("+ inherited", "+ alsoInherited"),
        ("tax()", "rate()"),
        ("cents()", "euros()"),
        ("cents()", "cents(1)"),
        ("cents()", "read()"),
        ("int sum = item.cents() + inherited", "int sum"),
    )
    assert found[:3] == ["", "", ""]
    causes = "cannot find symbol", "cannot be applied", "unreported exception", "not have been initialized"
    assert [cause in error for cause, error in zip(causes, found[3:], strict=True)] == [True] * 4


def test_a_constructor(errors):
    fine, broken = errors(0, ("= n", "= n + 1"), ("size = n;", ""))
    assert (fine, "not have been initialized" in broken) == ("", True)


def test_many_copies_of_a_constructor(errors):
    assert errors(0, *(("= n", f"= n + {n}") for n in range(80))) == [""] * 80


def test_a_changed_head_is_compiled_in_its_place(errors):
    static, fine = errors(1, ("public", "public static"), ("public", "public synchronized"))
    assert (bool(static), fine) == (True, "")
    assert "recursive" in errors(0, ("size = n;", "this(n);"))[0]


def test_no_annotation_processor_of_the_project_runs(errors, project):
    project.write("target/classes/META-INF/services/javax.annotation.processing.Processor", "shop.Absent\n")
    assert "cannot find symbol" in errors(1, ("cents()", "euros()"))[0]


def test_a_module_descriptor_does_not_turn_the_compiler_off(errors, project):
    project.write("src/main/java/module-info.java", "module shop { requires org.absent; }")
    assert "cannot find symbol" in errors(1, ("cents()", "euros()"))[0]
