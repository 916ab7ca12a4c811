"""Where the failing tests come from, and what a search says when nothing passes."""

import pytest

from bugsieve.execution.builds.messages import compile_error, failure_message
from bugsieve.execution.builds.patterns import class_filter
from bugsieve.execution.builds.reports import failing_in
from bugsieve.execution.command import is_unknown_to_cmd
from built import SUBJECT, build, needs_junit, other_test
from support import needs

RED = "\x1b[1;31m"
LOGS = {
    "sum(shop.CartTest)  Time elapsed: 0.01 sec  <<< FAILURE!": ("shop.CartTest", "sum"),
    "[ERROR] sum[2: a(b)](shop.CartTest)  Time elapsed: 0.01 s  <<< ERROR!": ("shop.CartTest", "sum"),
    "[ERROR] shop.CartTest.sum -- Time elapsed: 0,012 s <<< FAILURE!": ("shop.CartTest", "sum"),
    "[ERROR] shop.CartTest$Empty.sum(int, int)[3]  Time elapsed: 0 s  <<< FAILURE!": (
        "shop.CartTest$Empty",
        "sum",
    ),
    "[ERROR] shop.CartTest -- Time elapsed: 0.1 s <<< ERROR!": ("shop.CartTest", ""),
    "[ERROR] Tests run: 2, Failures: 1, Time elapsed: 1 s <<< FAILURE! -- in shop.CartTest": (
        "shop.CartTest",
        "",
    ),
    f"2026-01-05T10:00:00Z [{RED}ERROR\x1b[m]   {RED}CartTest.sum:12 expected: <1>\r": ("CartTest", "sum"),
    "[ERROR]   CartTest>BaseTest.sum:12->check:40 » NullPointer": ("CartTest", "sum"),
    "CartTest > sum() FAILED": ("CartTest", "sum"),
    "shop.CartTest > sum[1] FAILED": ("shop.CartTest", "sum"),
    "CartTest > adds up the items FAILED": ("CartTest", ""),
    "Gradle suite > Gradle test > shop.CartTest > sum FAILED": ("shop.CartTest", "sum"),
    '\ufeff<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="shop.CartTest">'
    '<testcase name="ok" classname="shop.CartTest"/>'
    '<testcase name="sum()" classname="shop.CartTest"><failure message="no"/></testcase></testsuite>': (
        "shop.CartTest",
        "sum",
    ),
}


@pytest.mark.parametrize("log", LOGS)
def test_a_failing_test_is_read_from_a_log_or_a_report(log):
    assert [(test.holder, test.method) for test in failing_in(log)] == [LOGS[log]]


def test_other_lines_name_no_test():
    assert (
        failing_in("> Task :app:test FAILED\nBUILD FAILED in 2s\n[ERROR] Failed to execute goal\n<testsuite")
        == []
    )


def test_a_warning_is_no_compile_error_and_colours_hide_none():
    warning = "[WARNING] /shop/Cart.java:[1,35] Date in java.util has been deprecated\n"
    assert compile_error(warning) == ""
    error = f"[{RED}ERROR\x1b[m] COMPILATION ERROR : \n"
    error += f"[{RED}ERROR\x1b[m] /shop/Cart.java:[3,5] cannot find symbol"
    assert failure_message(warning + error) == "/shop/Cart.java:[3,5] cannot find symbol"


@pytest.mark.parametrize(
    ("includes", "excludes", "accepted"),
    [
        ([], [], "ATest TestB Util slow.CTest ATest$Inner"),
        (["**/Test*.java", "**/*Test.java"], ["**/*$*"], "ATest TestB slow.CTest"),
        (["*Test, !**/slow/**"], [], "ATest"),
        (["%regex[.*Test.*]"], ["shop/slow/", "ATest#one"], "ATest TestB ATest$Inner"),
        (["shop.slow.*Test"], [], "slow.CTest"),
    ],
)
def test_the_builds_patterns_choose_the_test_classes(includes, excludes, accepted):
    names = "ATest TestB Util slow.CTest ATest$Inner".split()
    assert [name for name in names if class_filter(includes, excludes)(f"shop.{name}")] == accepted.split()


@needs("git")
def test_a_program_that_cmd_cannot_find(tmp_path):
    commands = "mvnn test", '"no such.cmd" test', "git status", "cd app && mvnn test"
    assert [is_unknown_to_cmd(command, tmp_path) for command in commands] == [True, True, False, False]


@needs_junit[0]
@needs_junit[1]
class TestSearch:
    def test_the_log_says_which_tests_to_mend(self, cli, project):
        classpath = build(project, files=other_test("OtherTest", "fail();"))
        log = "[ERROR]   PricesTest.case1:5 expected:<9> but was:<3>\n[ERROR]   ElsewhereTest.x:1 no"
        options = "--repo", project.root, "--fix", "--failing", "--classpath", classpath, "--json"
        ran = cli("localize", "-", *options, stdin=log)
        assert [failure["test"] for failure in ran.json["failures"]] == ["shop.PricesTest#case1"]
        assert ran.json["methods"][0]["path"] == SUBJECT

    def test_when_nothing_passes_it_shows_what_it_has_learned(self, cli, project):
        members = "static int rate(int kind) {\n int rate = kind * 2;\n return rate;\n }"
        checks = ["assertEquals(9, Prices.rate(3));", "assertEquals(90001, Prices.rate(4));"]
        options = "fix", "--repo", project.root, "--failing", "--classpath", build(project, members, checks)
        ran = cli(*options, "--budget", 12)
        assert "none passes" in ran.err
        for said in (
            "expected:<90001> but was:<8>",
            "Prices.java:5: int rate",
            "mends 1 of the 2 failing tests",
        ):
            assert said in ran.out

    def test_it_says_if_the_search_never_started(self, cli, project):
        classpath = build(
            project, checks=["Thread.sleep(1500); assertEquals(9, Prices.highest(new int[] {3, 9}));"]
        )
        ran = cli(
            "fix", "--repo", project.root, "--junit", "PricesTest", "--classpath", classpath, "--budget", 3
        )
        assert "the search never started" in ran.err

    def test_each_project_has_its_own_classpath_setting(self, cli, project, user_settings, tmp_path):
        classpath = build(project, checks=["assertTrue(true);"])
        user_settings(f"[classpath]\n'{tmp_path / 'other'}' = 'wrong'\n'{project.root}' = '{classpath}'")
        assert cli("fix", "--repo", project.root, "--failing").is_refusal("no test fails (all 1 pass)")
        user_settings(f"[classpath]\n'{tmp_path / 'other'}' = '{classpath}'")
        assert cli("fix", "--repo", project.root, "--failing").is_refusal("give the classpath")

    def test_the_copy_has_a_git_folder_of_its_own(self, cli, project):
        build(project)
        command = "git log -1 --format=%s | grep -q Start && git tag mine && git cat-file -e HEAD:.gitignore"
        assert cli("fix", project.root / SUBJECT, "--test", command).is_refusal("no test fails")
        assert project.git("tag") == ""
