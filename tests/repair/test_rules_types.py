"""A class is known by where it is declared, not by its name."""

import pytest

from rule_support import findings, fixed, rules

PAST_END = "A m(List<A> all) { return all.get(all.size()); }"
CEIL = "double m(int a, int b) { return Math.ceil(a / b); }"
LOG4J = "import org.apache.logging.log4j.*; class A"
PRINTF = 'void m(String town) { log.error("sent to %s", town); }'


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("header", "is_jdk"),
    [
        ("package shop; import java.util.List;", True),
        ("package shop; import java.util.*;", True),
        ("package shop;", False),
        ("import io.vavr.collection.List;", False),
        ("import java.util.*; import java.awt.List;", False),
    ],
)
def test_imports_decide(header, is_jdk):
    assert bool(findings(PAST_END, f"{header} class A")) == is_jdk


@pytest.mark.parametrize("root", ["src/main/java", "src/test/java"])
def test_a_class_of_the_same_package_hides_the_jdk_s(tmp_path, root):
    path, header = tmp_path / root / "shop" / "A.java", "package shop; import java.util.*; class A"
    assert rules(CEIL + PAST_END, header, path) == ["rounded-too-late", "off-by-one"]
    write(tmp_path, "src/main/java/shop/Math.java", "package shop; class Math { }")
    write(tmp_path, "src/main/java/shop/List.java", "package shop; class List<T> { }")
    assert findings(CEIL + PAST_END, header, path) == []


def test_a_fix_qualifies_a_name_that_is_taken():
    text = "class Objects { } boolean m(Long a, Long b) { return a == b; }"
    assert "java.util.Objects.equals(a, b)" in fixed(text, "import java.util.*; class A")


def test_an_exception_is_known_by_its_superclasses(tmp_path):
    write(tmp_path, "shop/errors/Refusal.java", "package shop.errors; public class Refusal extends Fault { }")
    write(tmp_path, "shop/errors/Fault.java", "package shop.errors; class Fault extends RuntimeException { }")
    write(tmp_path, "shop/Order.java", "package shop; class Order { }")
    place = "package shop; import shop.errors.Refusal; class A", tmp_path / "shop" / "A.java"
    assert fixed("void m() { new Refusal(); }", *place) == "void m() { throw new Refusal(); }"
    assert findings('void m(Refusal why) { log.warn("no {}", n, why); }', *place) == []
    assert rules('void m(Order order) { log.warn("no {}", n, order); }', *place) == ["log-arguments"]


def test_a_class_that_extends_itself_is_read(tmp_path):
    write(tmp_path, "B.java", "class B extends B { }")
    assert findings("void m() { new B(); }", path=tmp_path / "A.java") == []


@pytest.mark.parametrize(
    ("field", "fills_braces"),
    [
        ("Logger log = LogManager.getLogger(A.class);", True),
        ("Logger log = LogManager.getFormatterLogger();", False),
        ("Logger log = LogManager.getLogger(A.class, StringFormatterMessageFactory.INSTANCE);", False),
        ("Logger log; A(Logger log) { this.log = log; }", False),
    ],
)
def test_log4j_s_formatter_loggers(field, fills_braces):
    assert bool(findings(field + PRINTF, LOG4J)) == fills_braces


def test_another_library_s_logger():
    imports = "import org.slf4j.MDC; import org.jboss.logging.Logger; class A"
    assert findings(f"Logger log; {PRINTF}", imports) == []
    assert findings('Logger log; void m(String s) { log.info("body {}" + s); }', imports) == []
    assert rules(f"Logger log; {PRINTF}", "import org.slf4j.Logger; class A") == ["log-arguments"]
