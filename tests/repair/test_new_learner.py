"""A learner is one new file. This one changes two files, which both front ends must carry."""

import sys

import pytest

import bugsieve.repair.learners as package
from bugsieve.repair import registry
from built import SUBJECT, build, needs_junit, subject

pytestmark = needs_junit
RATES = "src/main/java/shop/Rates.java"
MODULE = """
from bugsieve.java.diff import Hunk
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learner import Learner, Traits
from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.patches import change_of

NAMES = ("twofold",)
contexts = []


class Twofold(Learner):
    name, traits = "twofold", Traits()

    def propose(self, context):
        contexts.append(context)
        rates, place = context.path.with_name("Rates.java"), context.method.words.index("0")
        data = rates.read_bytes()
        calls = [Hunk(place, place + 1, ("Rates", ".", "fee", "(", ")"))]

        def adding(member):
            return (change_of(rates, data, data.index(b"{"), data.index(b"{") + 1, [TextEdit(1, 1, member)]),)

        members = b" static int other() { return 4; }", b" static int fee() { return 4; }"
        return [Candidate(calls, 0.9 - n / 10, elsewhere=adding(one)) for n, one in enumerate(members)]


def learners(setup):
    return [Twofold()]
"""


@pytest.fixture
def classpath(project, tmp_path, monkeypatch):
    (tmp_path / "learners").mkdir()
    (tmp_path / "learners" / "twofold.py").write_text(MODULE)
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path / "learners")])
    registry._modules.cache_clear()
    files = {RATES: "package shop;\nclass Rates { }\n", "bugsieve.toml": 'learners = ["twofold"]'}
    yield build(project, "static int fee() { return 0; }", ["assertEquals(4, Prices.fee());"], files=files)
    registry._modules.cache_clear()
    sys.modules.pop(f"{package.__name__}.twofold")


def test_without_tests_the_compiler_judges_the_whole_patch(cli, project, classpath):
    (patch,) = cli("fix", project.root / SUBJECT, "--json").json["patches"]
    assert patch["diff"].count("diff --git") == 2
    assert "+class Rates { static int fee()" in patch["diff"]


def test_with_tests_it_gets_the_failure_and_both_files_are_written(cli, project, classpath):
    tests = "--junit", "PricesTest", "--classpath", classpath
    assert (
        cli("localize", "-", "--repo", project.root, "--fix", *tests, "--apply", stdin="No fee").status == 0
    )
    assert (project.root / SUBJECT).read_text() == subject("static int fee() { return Rates.fee(); }")
    assert "static int fee() { return 4; }" in (project.root / RATES).read_text()
    (context,) = sys.modules[f"{package.__name__}.twofold"].contexts
    ((test, message),) = context.failures
    assert (context.report, test, "expected:<4>" in message) == ("No fee", "shop.PricesTest#case0", True)
