"""`lending` has Spring Boot, Lombok, MapStruct, Mockito's inline mocks and H2, and two builds."""

import shutil
from pathlib import Path

import pytest

from bugsieve.api.suggest import compiler_filter
from bugsieve.java.source import Source
from bugsieve.workspace.state import Workspace
from built import leftovers
from support import needs

LENDING, FEES = Path(__file__).with_name("lending"), "src/main/java/lending/Fees.java"


@pytest.mark.parametrize(
    "unused",
    [
        pytest.param("*.gradle", marks=needs("mvn"), id="Maven"),
        pytest.param("pom.xml", marks=needs("gradle"), id="Gradle"),
    ],
)
def test_from_a_red_build_to_a_verified_patch(cli, project, temporary, unused):
    shutil.copytree(LENDING, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(unused))
    right = (project.root / FEES).read_text()
    project.commit("Start", {FEES: right.replace("daysLate * rates", "daysLate + rates")})

    ran = cli("fix", "--failing", "--repo", project.root, "--budget", 240, "--top", 1, "--apply", "--json")
    assert [failure["test"] for failure in ran.json["failures"]] == ["lending.FeesTest#growsUpToTheCap"]
    assert ((project.root / FEES).read_text(), "for each candidate" in ran.err) == (right, False)

    project.commit("Mend the fee")
    project.write(FEES, right.replace("loan.days() >", "loan.days() >="))
    ran = cli("verify", "--since", "HEAD", "--repo", project.root, "--json")
    assert (ran.status, ran.json["broken"]) == (1, ["lending.ApplicationTest#remindsOfLateLoans"])
    assert (project.git("status", "--porcelain", "--ignored"), leftovers(temporary)) == (f"M {FEES}", [])

    # Suggestions without tests now know the libraries too.
    loans = project.root / "src/main/java/lending/Loans.java"
    add = Source(loans.read_bytes()).methods[0]
    checker = compiler_filter(loans, Workspace())._checker
    assert "cannot find symbol" in checker.method_errors(add, [add.data.replace(b".update", b".upgrade")])[0]
