"""The server can do what the command line can."""

import json
import shutil

from lsprotocol import types

from bugsieve.inference.runtime import WEIGHTS
from support import BUG, in_class


def run(editor, name, **params):
    return editor.client.workspace_execute_command_async(
        types.ExecuteCommandParams(f"bugsieve.server.{name}", [params])
    )


def timeless(methods):
    return [(one["path"], one["name"], one["fixes"]) for one in methods]


async def test_check_gives_the_commands_json_and_marks_closed_files(editor, shop, cli):
    path = shop.write("A.java", in_class(BUG))
    await editor.start(shop.root)
    assert timeless((await run(editor, "check"))["methods"]) == timeless(
        cli("check", shop.root, "--json").json["methods"]
    )
    assert [one.code for one in editor.client.diagnostics[path.as_uri()]] == ["off-by-one"]
    path.write_text(in_class(""))
    assert (await run(editor, "check", since="HEAD"))["checked"] == 0
    assert not editor.client.diagnostics[path.as_uri()]


async def test_issues_evaluation_and_learners(editor, shop, cli, tmp_path):
    issue = {"number": 1, "title": "Vouchers", "body": "", "createdAt": "2020-01-01T00:00:00Z"}
    (export := tmp_path / "issues.json").write_text(json.dumps([issue]))
    await editor.start(shop.root)
    assert await run(editor, "importIssues", uri=export.as_uri()) == {"imported": 1, "linked": 0}
    assert await run(editor, "evaluate") == cli("evaluate", "--repo", shop.root, "--json").json
    listed = await run(editor, "learners", add=str(shutil.copytree(WEIGHTS / "st", tmp_path / "team")))
    assert [one["name"] for one in listed["learners"][:3]] == ["pattern", "team", "edit"]
    assert "team" not in [one["name"] for one in (await run(editor, "learners", remove="team"))["learners"]]
