"""What release 0.2.1 stored, and the settings that its manual lists, still work.

The folder `0.2.1` was written by that release itself, through `make_0_2_1.py`. It must never be updated.
"""

import json
import os
import shutil
from hashlib import sha256
from pathlib import Path

import msgspec
import pytest

from bugsieve.localize.issues import load_issues
from bugsieve.workspace.git import Repository
from bugsieve.workspace.settings import read_settings, read_user_settings
from support import BUG, in_class, shop_path

STORED = Path(__file__).with_name("0.2.1")
ISSUES = [
    {
        "key": "#7",
        "title": "Zeppelin overheats at dawn",
        "body": "The gondola smells of marzipan.\nSeen in Zürich and 東京.",
        "created": 1_598_954_400,
    },
    {"key": "#8", "title": "Submarine periscope fogs up", "body": "", "created": None},
]
PROJECT_SETTINGS = {
    "ranker": "semirfl",
    "learners": ["pattern", "mutate", "lm"],
    "diagnostics": False,
    "exclude": ["generated/"],
    "disabled-rules": ["self-assignment"],
}
USER_SETTINGS = {
    "compile": False,
    "lm-model": "team/small-model",
    "endpoint": "http://localhost:11434/v1",
    "endpoint-model": "qwen2.5-coder",
    "endpoint-timeout": 30,
    "budget": 90,
    "classpath": "/opt/shop/classes",
}


def issues_file(tmp_path, project):
    """Where release 0.2.1 put a repository's issues. It must not be derived through today's code."""
    digest = sha256(os.fsencode((project.root / ".git").resolve())).hexdigest()
    return tmp_path / "data" / "issues" / f"{digest[:20]}.json"


@pytest.fixture
def store_issues(shop, tmp_path):
    shop.touch("Done with #7", shop_path("Mailer"))
    shop.touch("Done with #8", shop_path("PaymentGateway"))
    shop.touch("Add more", shop_path("Warehouse"))

    def store():
        (path := issues_file(tmp_path, shop)).parent.mkdir(parents=True)
        return shutil.copyfile(STORED / "issues.json", path)

    return store


@pytest.fixture
def first_file(cli, shop):
    def run(report, *options, repo=None):
        ran = cli("localize", "-", "--json", "--repo", repo or shop.root, *options, stdin=report)
        assert ran.status == 0, ran.err
        return next((file["path"] for file in ran.json["files"]), None)

    return run


@pytest.mark.parametrize(
    ("report", "name"),
    [
        ("Zeppelin overheats", "Mailer"),
        ("The gondola smells of marzipan", "Mailer"),
        ("Submarine periscope", "PaymentGateway"),
    ],
)
def test_a_stored_issue_lifts_the_file_of_its_commit(store_issues, first_file, report, name):
    assert first_file(report) != shop_path(name)
    store_issues()
    assert first_file(report) == shop_path(name)


def test_a_stored_issue_counts_from_its_date_on(store_issues, first_file):
    store_issues()
    assert first_file("Zeppelin overheats", "--at", "HEAD") == shop_path("Mailer")
    assert first_file("Submarine periscope", "--at", "HEAD") != shop_path("PaymentGateway")


def test_every_worktree_finds_the_stored_issues(store_issues, first_file, shop, tmp_path):
    store_issues()
    shop.git("worktree", "add", "-q", tmp_path / "other")
    assert first_file("Zeppelin overheats", repo=tmp_path / "other") == shop_path("Mailer")


def test_every_field_of_the_stored_issues_survives_another_import(store_issues, shop, cli, tmp_path):
    store_issues()
    (export := tmp_path / "export.json").write_text('[{"number": 9, "title": "New", "body": "Text"}]')
    assert cli("issues", "import", export, "--repo", shop.root).status == 0
    added = {"key": "#9", "title": "New", "body": "Text", "created": None}
    assert msgspec.to_builtins(load_issues(Repository.holding(shop.root))) == [*ISSUES, added]


@pytest.fixture
def stored_learners(tmp_path):
    folder = shutil.copytree(STORED / "learners", tmp_path / "data" / "learners")
    formats = {
        path.parent.name: json.loads(path.read_text())["input_format"]
        for path in folder.glob("*/manifest.json")
    }
    assert formats == {"team": "windows-1", "lm": "language-1"}


def test_the_stored_learners_are_listed(stored_learners, cli):
    ran = cli("learners", "--json")
    assert (ran.status, ran.err) == (0, "")
    learners = {one["name"]: one for one in ran.json["learners"]}
    assert not [one for one in learners.values() if "error" in one]
    assert learners["team"]["description"] == "transformer, tokens to a diff"
    assert learners["lm"]["model"] == "tiny-llama"


@pytest.fixture
def fix_with(stored_learners, cli, project, user_settings):
    def run(learner):
        user_settings("compile = false")
        project.write("bugsieve.toml", f'learners = ["{learner}"]')
        path = project.write("A.java", in_class("void close(Sink out) { out.flush(); out.close(); }"))
        ran = cli("fix", path, "--json")
        assert (ran.status, ran.err) == (0, "")
        (method,) = ran.json["methods"]
        (stage,) = method["trace"]
        assert stage["learner"] == learner
        assert "did not run" not in stage["reason"]
        return method["fixes"]

    return run


def test_the_stored_team_learner_makes_the_fix_that_it_learned(fix_with):
    assert fix_with("team")[0]["fixed"] == "void close(Sink out) { out.drain(); out.close(); }"


def test_the_stored_language_model_gives_fixes(fix_with):
    assert {fix["learner"] for fix in fix_with("lm")} == {"lm"}


def test_every_documented_setting_is_accepted(project, user_settings, cli):
    def toml(settings):
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())

    project.write("bugsieve.toml", toml(PROJECT_SETTINGS))
    user_settings(toml(USER_SETTINGS))
    for read, given in (
        (read_settings(project.root), PROJECT_SETTINGS),
        (read_user_settings(), USER_SETTINGS),
    ):
        values = msgspec.json.decode(msgspec.json.encode(read))
        assert {key: values[key] for key in given} == given

    project.write("generated/B.java", in_class(BUG))
    project.write("A.java", in_class(f"{BUG}\nint size; void resize(int size) {{ size = size; }}"))
    ran = cli("check", project.root)  # it never calls the endpoint
    assert (ran.status, ran.err) == (1, "")
    assert "1 finding in" in ran.out
