"""The user's tests as the filter, through the command line."""

import os
import signal
import subprocess
import sys
import time

import pytest

from bugsieve.api import tests as api_tests
from bugsieve.execution.session import open_suite
from bugsieve.execution.suite import Status, whole_file
from bugsieve.java.loading import load_java
from bugsieve.repair.filters.overfitting import overfitting_reason
from bugsieve.workspace.state import Workspace
from built import HIGHEST, HIGHEST_CHECKS, JUNIT_4, SUBJECT, TEST, build, leftovers, needs_junit, subject
from support import last_method

pytestmark = needs_junit
JARS = os.pathsep.join(map(str, JUNIT_4))
QUICK = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
COMMAND = (
    f"javac -J-XX:TieredStopAtLevel=1 -cp {JARS} -d out {SUBJECT} {TEST} && "
    f"java {QUICK} -cp out:{JARS} org.junit.runner.JUnitCore shop.PricesTest"
)


@pytest.fixture
def fix(cli, project, temporary):
    def run(classpath, *more):
        ran = cli(
            "fix", project.root / SUBJECT, "--junit", "shop.PricesTest", "--classpath", classpath, *more
        )
        assert leftovers(temporary) == []
        return ran

    return run


@pytest.mark.parametrize("version", [4, 5])
def test_a_fix_that_passes_is_shown_and_written_only_when_asked(fix, project, version):
    classpath = build(project, version=version)
    (method,) = fix(classpath, "--json").json["methods"]
    assert (method["fixes"][0]["verdict"], method["fixes"][0]["reason"]) == ("accepted", "passes 3 tests")
    assert "accepted" in {stage["verdict"] for stage in method["trace"]}
    assert project.git("status", "--porcelain") == ""
    ran = fix(classpath, "--apply")
    assert ran.status == 0
    assert "passes 3 tests" in ran.out and "correct" not in ran.out + ran.err
    assert "price > best" in (project.root / SUBJECT).read_text().replace(">=", ">").replace(
        "best < price", "price > best"
    )


def test_a_hostile_candidate_costs_only_itself(project, temporary):
    members = "static int calls; static int next() { return 0; }"
    classpath = build(project, members, ["assertEquals(1, Prices.next());"])
    bodies = {
        "while (true) { calls++; }": "does not finish",
        "try { Thread.sleep(600000); } catch (Exception e) { } return 1;": "does not finish",
        "System.exit(0); return 1;": "ends the JVM",
        "return next() + 1;": "StackOverflowError",
        "return new long[8][1 << 25].length;": "OutOfMemory",
        'while (true) System.out.println("x".repeat(999));': "does not finish",
        "new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out))"
        '.print("x".repeat(1 << 24)); return 2;': "but was:<2>",
        'calls = 7; System.setProperty("leak", "1"); return 3;': "but was:<3>",
        "return missing;": "does not compile",
        'return System.getProperty("leak") == null ? ++calls : -1;': "passes 1 test",
    }
    path = project.root / SUBJECT
    target = whole_file(load_java(path, Workspace()))
    tests = api_tests.Tests(junit=("shop.PricesTest",), classpath=classpath)
    options = api_tests.test_options(tests, project.root, project.root, 60, Workspace())
    with open_suite(options, [target], None, False, Workspace(), lambda *_: None) as (suite, *_):
        suite.begin([target])
        texts = [f"static int next() {{ {body} }}".encode() for body in bodies]
        results = list(suite.attempt(target, target.source.methods[0], texts, 1))
    assert [
        said for said, result in zip(bodies.values(), results, strict=True) if said not in result.reason
    ] == []
    assert [result.status for result in results[-3:]] == [Status.FAILED, Status.NOT_COMPILED, Status.PASSED]
    assert leftovers(temporary) == []


def test_an_endless_loop_in_the_original_is_mended(fix, project):
    members = "static int digits(int n) { int count = 0; while (n >= 0) { n /= 10; count++; } return count; }"
    checks = [f"assertEquals({count}, Prices.digits({n}));" for n, count in ((5, 1), (120, 3), (10, 2))]
    (method,) = fix(build(project, members, checks), "--json").json["methods"]
    assert method["fixes"][0]["verdict"] == "accepted"


def test_a_second_edit_goes_on_top_of_one_that_mends_some(fix, project):
    members = """static int charge(int kind, int a, int b) {
        if (kind > 0) { return a - b; }
        return a / b;
    }"""
    cases = (1, 5, 3, 8), (2, 7, 4, 11), (0, 6, 3, 18), (0, 5, 7, 35)
    checks = [f"assertEquals({result}, Prices.charge({kind}, {a}, {b}));" for kind, a, b, result in cases]
    (method,) = fix(build(project, members, checks), "--json").json["methods"]
    assert "a + b" in method["fixes"][0]["fixed"] and "a * b" in method["fixes"][0]["fixed"]


def test_a_constructor_in_a_latin_1_file_with_crlf_is_mended(fix, project):
    text = subject("// café\n    final int low, high;\n    Prices(int a, int b) { low = a; high = a; }")
    data = text.replace("\n", "\r\n").encode("latin-1")
    classpath = build(
        project,
        checks=["Prices p = new Prices(1, 5); assertEquals(6, p.low + p.high); assertEquals(1, p.low);"],
        files={SUBJECT: data},
    )
    assert fix(classpath, "--apply").status == 0
    assert (project.root / SUBJECT).read_bytes() == data.replace(b"high = a", b"high = b")


def test_what_only_deletes_behaviour_is_never_applied(fix, project):
    classpath = build(
        project, "static void check() { throw new IllegalStateException(); }", ["Prices.check();"]
    )
    ran = fix(classpath, "--apply", "--json")
    assert ran.status == 1
    assert {(one["verdict"], one["reason"]) for one in ran.json["methods"][0]["fixes"]} == {
        ("unsure", "passes 1 test, but it only deletes behaviour")
    }
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("fixed", "said"),
    [
        ("if (n > 0) { } return n + 1;", "deletes"),
        ("log(n); return n + 1;", "deletes"),
        ("if (false) { log(n); } return n + 1;", "deletes"),
        ("if (n > 0 && n != n) { log(n); } return n + 1;", "deletes"),
        ("if (n > 0) { log(n); } return 4;", "always the same"),
        ("if (n == 17) return 4; if (n > 0) { log(n); } return n + 1;", "singles out 17"),
        ('if (n > 0 && !name.equals("x")) { log(n); } return n + 1;', 'singles out "x"'),
        ("if (n > 0) { log(n); } return n;", ""),
        ("if (n >= 0) { log(n); } return n + 1;", ""),
        ("if (n == 0) return 0; if (n > 0) { log(n); } return n + 1;", ""),
    ],
)
def test_the_merit_of_an_edit_that_passes(fixed, said):
    old, new = (
        last_method(f"int m(int n) {{ {body} }}").words
        for body in ("if (n > 0) { log(n); } return n + 1;", fixed)
    )
    assert said in overfitting_reason(old, new) and bool(said) == bool(overfitting_reason(old, new))


@pytest.mark.parametrize(
    ("checks", "cause"),
    [
        (HIGHEST_CHECKS[:1], "no test fails"),
        ((), "no test was found"),
        (
            ['assertTrue(new java.io.File("mark").delete() || !new java.io.File("mark").createNewFile());'],
            "flaky",
        ),
        (["fail();"], "reach none of the methods"),
        (["System.exit(1);"], "it ends the JVM"),
    ],
)
def test_it_says_why_the_original_gives_nothing_to_go_on(fix, project, checks, cause):
    assert fix(build(project, checks=checks)).is_refusal(cause)
    assert project.git("status", "--porcelain") == ""


def test_wrong_options_are_named(cli, fix, project):
    path = project.root / SUBJECT
    build(project)
    assert fix(JARS).is_refusal("shop.PricesTest is not on the classpath")
    assert fix(project.root / "out").is_refusal("neither JUnit 4 nor JUnit 5")
    assert cli("fix", path, "--junit", "shop.PricesTest").is_refusal("give the classpath")
    assert cli("fix", path, "--junit", "A", "--test", "true").is_refusal("not both")
    assert cli("fix", path, "--budget", "5").is_refusal("--budget goes with")
    assert cli("fix", path, "--test", "true").is_refusal("no test fails")
    assert cli("fix", path, "--test", "no-such-program").is_refusal("cannot run")
    assert cli("fix", path, "--test", "rm mark || ! touch mark").is_refusal("flaky")
    assert cli("localize", "-", "--fix", stdin="x").is_refusal("--fix goes with")


def test_any_command_runs_on_a_copy(cli, project, temporary, monkeypatch):
    build(project)
    built = {path: path.stat().st_mtime_ns for path in project.root.rglob("*.class")}
    monkeypatch.chdir(project.root)
    ran = cli(
        "fix",
        SUBJECT,
        "--line",
        7,
        "--top",
        1,
        "--test",
        f"cd '{project.root}' && {COMMAND}",
        "--budget",
        200,
        "--json",
    )
    assert ran.json["methods"][0]["fixes"][0]["reason"] == "passes 3 tests"
    assert built == {path: path.stat().st_mtime_ns for path in built}
    assert (project.git("status", "--porcelain"), leftovers(temporary)) == ("", [])


def test_from_a_report_to_a_patch(cli, project):
    other = "package shop;\nclass Stock { int highest(int count) { return count + 1; } }\n"
    classpath = build(project, files={"src/main/java/shop/Stock.java": other})
    tests = "--junit", "PricesTest", "--classpath", classpath
    ran = cli(
        "localize",
        "-",
        "--repo",
        project.root,
        "--fix",
        *tests,
        "--json",
        "--apply",
        stdin="The highest stock is wrong",
    )
    assert (ran.status, ran.json["methods"][0]["path"]) == (0, SUBJECT)
    assert ran.json["files"] and project.git("diff", "--name-only") == SUBJECT
    assert HIGHEST not in (project.root / SUBJECT).read_text()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("junit", [False, True])
def test_nothing_is_left_behind_however_it_ends(project, temporary, ending, junit):
    waits = 'new ProcessBuilder("sleep", "600").start(); new java.io.File("running").createNewFile();'
    waits += "Thread.sleep(600000);"
    classpath = build(project, checks=[waits])
    tests = (
        ["--junit", "shop.PricesTest", "--classpath", classpath]
        if junit
        else ["--test", "setsid sleep 600 & touch running; sleep 600"]
    )
    command = [sys.executable, "-m", "bugsieve", "fix", project.root / SUBJECT, *tests]
    with subprocess.Popen(
        command, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not list(temporary.glob("*/project/*/running")):
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, ending)
    deadline = time.monotonic() + 60
    while leftovers(temporary) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert leftovers(temporary) == []
