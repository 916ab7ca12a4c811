"""The search with tests, through the server."""

import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from built import HIGHEST, SUBJECT, TEST, build, leftovers, needs_junit, subject
from protocol import INVOKED

pytestmark = needs_junit


async def open_file(editor, path):
    await editor.open(path.read_text(), path.as_uri())


def repair(editor, msg_id=None, **question):
    return editor.client.protocol.send_request_async(
        "bugsieve/repair", {"uri": editor.uri, **question}, msg_id
    )


async def test_a_failing_test_leads_to_a_file_that_is_not_open(editor, project):
    text = subject(HIGHEST.replace("if (", "/* é */ if ("))
    classpath = build(project, files={SUBJECT: text.encode("latin-1")})
    await editor.start(project.root, settings={"classpath": classpath})
    await open_file(editor, project.root / TEST)
    assert await editor.actions(5) == []
    action = (await editor.actions(5, INVOKED))[0]
    assert action.title == "Fix failing test"
    best = (await editor.run(action))["fixes"][0]
    assert best["detail"] == "Prices.highest: passes 3 tests"
    assert [edit[-1].strip("=") for edit in best["application"]["edits"]] == [">"]
    assert project.git("status", "--porcelain") == ""

    await editor.client.workspace_execute_command_async(
        types.ExecuteCommandParams("bugsieve.server.apply", [best["application"]])
    )
    editor.uri, editor.version, editor.text = (project.root / SUBJECT).as_uri(), None, text
    assert editor.edited().replace(">=", ">") == text.replace("price < best", "price > best")


async def test_the_unsaved_text_is_what_gets_tested(editor, project):
    classpath = build(project, HIGHEST.replace("price < best", "price > best"))
    await editor.start(project.root, settings={"classpath": classpath})
    await editor.open(subject(HIGHEST), (project.root / SUBJECT).as_uri())
    assert await editor.client.protocol.send_request_async("bugsieve/tests", {"uri": editor.uri}) == [
        "shop.PricesTest"
    ]
    assert (await repair(editor, junit=["shop.PricesTest"])).fixes[0].verdict == "accepted"
    assert "passes 3 tests" in await editor.hover(5)


async def test_a_cancelled_search_leaves_nothing(temporary, editor, project):
    build(project)
    await editor.start(project.root)
    await open_file(editor, project.root / SUBJECT)
    request = asyncio.create_task(repair(editor, "slow", command="touch running; sleep 600"))
    while not list(temporary.glob("*/project/*/running")):
        assert not request.done()
        await asyncio.sleep(0.05)
    editor.client.cancel_request(types.CancelParams("slow"))
    with pytest.raises(JsonRpcException, match="canceled"):
        await request
    with pytest.raises(JsonRpcException, match="no test fails"):  # it waits for the first to end
        await repair(editor, command="true")
    assert leftovers(temporary) == []


async def test_no_test_runs_in_an_untrusted_workspace(editor, project, tmp_path):
    build(project)
    await editor.start(project.root, trusted=False)
    await open_file(editor, project.root / TEST)
    assert "Fix failing test" not in [action.title for action in await editor.actions(5, INVOKED)]
    with pytest.raises(JsonRpcException, match="untrusted"):
        await repair(editor, command=f"touch {tmp_path}/ran")
    assert not (tmp_path / "ran").exists()


async def test_a_searchs_fix_holds_while_its_own_text_is_unchanged(editor, project):
    await editor.start(project.root, settings={"classpath": build(project)})
    await open_file(editor, project.root / SUBJECT)
    asked = {"junit": ["shop.PricesTest"], "report": "The highest price is wrong"}
    answer = await editor.client.workspace_execute_command_async(
        types.ExecuteCommandParams("bugsieve.server.repair", [asked])
    )
    apply = types.ExecuteCommandParams("bugsieve.server.apply", [answer["fixes"][0]["application"]])

    editor.type(subject(HIGHEST.replace("prices[0]", "prices[1]")))
    assert await editor.client.workspace_execute_command_async(apply) is False
    editor.type(moved := subject(f"int typedMeanwhile;\n\n    {HIGHEST}"))
    assert await editor.client.workspace_execute_command_async(apply) is True
    assert editor.edited().replace(">=", ">") == moved.replace("price < best", "price > best")


async def test_a_patch_of_two_files_is_one_edit(editor, project):
    closed = project.write("B.java", "\ufeffclass B { int n = 1; }")
    await editor.start(project.root)
    await editor.open("class A { int m = 1; }", project.write("A.java", "").as_uri())
    anchors = [
        {"uri": uri, "text": text, "occurrence": 0, "occurrences": 1}
        for uri, text in ((editor.uri, "m = 1"), (closed.as_uri(), "n = 1"))
    ]
    application = {"anchors": anchors, "edits": [[0, 4, 5, "2"], [1, 4, 5, "3"]]}
    assert await editor.client.workspace_execute_command_async(
        types.ExecuteCommandParams("bugsieve.server.apply", [application])
    )
    assert [
        (one.text_document.version, one.edits[0].range.start.character, one.edits[0].new_text)
        for one in editor.applied
    ] == [(0, 18, "2"), (None, 18, "3")]


async def test_unsaved_changes_are_verified(editor, project):
    await editor.start(project.root, settings={"classpath": {str(project.root): build(project)}})
    await editor.open(
        subject(HIGHEST.replace("price < best", "price > best")), (project.root / SUBJECT).as_uri()
    )
    answer = await editor.client.protocol.send_request_async("bugsieve/verify", {})
    assert (answer.good, answer.mended) == (True, ["shop.PricesTest#case1", "shop.PricesTest#case2"])
