"""A small project with a bug and its JUnit tests, built by the JDK."""

import os
import subprocess
from pathlib import Path

import psutil
import pytest

from bugsieve.execution.keeper import MARK
from support import needs

JARS = Path("/usr/share/java")
JUNIT_4 = [JARS / "junit4.jar", JARS / "hamcrest.jar"]
JUNIT_5 = [
    JARS / f"{name}.jar"
    for name in "junit-jupiter-api junit-jupiter-params junit-platform-commons opentest4j apiguardian-api "
    "opentest4j-reporting-events opentest4j-reporting-schema univocity-parsers".split()
]
needs_junit = [
    needs("javac", "git"),
    pytest.mark.skipif(not all(map(Path.exists, JUNIT_4 + JUNIT_5)), reason="not installed: junit4, junit5"),
]
NEWEST_JDK = max(Path("/usr/lib/jvm").glob("*2[4-9]*"), default=None)
needs_new_jdk = pytest.mark.skipif(not NEWEST_JDK, reason="not installed: a JDK 24 or newer")
SUBJECT, TEST = "src/main/java/shop/Prices.java", "src/test/java/shop/PricesTest.java"
HIGHEST = """static int highest(int[] prices) {
        int best = prices[0];
        for (int price : prices) {
            if (price < best) {
                best = price;
            }
        }
        return best;
    }"""
HIGHEST_CHECKS = (
    "assertEquals(7, Prices.highest(new int[] {7}));",
    "assertEquals(9, Prices.highest(new int[] {3, 9, 4}));",
    "assertEquals(-2, Prices.highest(new int[] {-2, -5}));",
)


def subject(members):
    return f"package shop;\n\npublic class Prices {{\n    {members}\n}}\n"


def junit_test(checks, version=4):
    package, asserts = ("org.junit", "Assert") if version == 4 else ("org.junit.jupiter.api", "Assertions")
    tests = "".join(
        f"    @Test public void case{n}() throws Exception {{ {one} }}\n" for n, one in enumerate(checks)
    )
    imports = f"import static {package}.{asserts}.*;\nimport {package}.Test;\n"
    return f"package shop;\n{imports}public class PricesTest {{\n{tests}}}\n"


def other_test(name, body, version=4):
    package, asserts = ("org.junit", "Assert") if version == 4 else ("org.junit.jupiter.api", "Assertions")
    imports = f"import static {package}.{asserts}.*;\nimport {package}.Test;\n"
    method = f"@Test public void t() throws Exception {{ {body} }}"
    text = f"package shop;\n{imports}public class {name} {{ {method} }}"
    return {f"src/test/java/shop/{name}.java": text}


def build(project, members=HIGHEST, checks=HIGHEST_CHECKS, version=4, files=(), options=(), jars=()):
    """The classpath."""
    project.commit(
        "Start",
        {SUBJECT: subject(members), TEST: junit_test(checks, version), ".gitignore": "out\n", **dict(files)},
    )
    classpath = os.pathsep.join(
        map(str, [project.root / "out", *(JUNIT_4 if version == 4 else JUNIT_5), *jars])
    )
    quick = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-encoding", "latin1", *options]
    subprocess.run(
        ["javac", *quick, "-cp", classpath, "-d", project.root / "out", *project.root.rglob("*.java")],
        check=True,
    )
    return classpath


def leftovers(temporary):
    """The scratch folders in it, and the processes that were started for one."""
    marks = (
        (process, (process.info["environ"] or {}).get(MARK, ""))
        for process in psutil.process_iter(["environ"])
    )
    return [
        *temporary.glob("bugsieve-scratch-*"),
        *(p for p, mark in marks if mark.startswith(str(temporary))),
    ]
