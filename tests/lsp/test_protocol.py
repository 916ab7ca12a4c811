"""Drives the real server process."""

import asyncio
import json
import re
import shutil
import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bugsieve.inference.runtime import WEIGHTS
from protocol import INVOKED, SERVER
from support import shop_path

SUGGEST = "Suggest fixes for this method…"
TEXT = """class A {
    // \f\u2028
    int sum(int[] all) {
        int total = 0;
        /* 🧾 é */ for (int i = 0; i <= all.length; i++) total += all[i];
        return total;
    }
    public void close() throws IOException {
        stream.close();
    }
    private Reader stream;
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_finding_has_a_squiggle_a_hover_and_a_fix(editor, newline):
    await editor.start()
    (diagnostic,) = await editor.open(TEXT.replace("\n", newline), "file:///c%3A/my%20code/A.java")
    assert (diagnostic.code, diagnostic.range.start) == ("off-by-one", types.Position(4, 35))
    assert re.search(
        r"\*\*pattern\*\* accepted, [\d.]+ ms: `i <= all.length` lets", await editor.hover(4, 37)
    )
    fix, suggest, suppress = await editor.actions(4)
    assert (fix.title, suggest.title, suppress.title) == (
        "Change to `i < all.length`",
        SUGGEST,
        "Suppress bugsieve in sum",
    )
    await editor.run(fix)
    assert editor.edited() == editor.text.replace("<=", "<")
    editor.type(editor.edited())
    assert await editor.diagnostics() == []


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 38), ("utf-32", 34)])
async def test_columns_count_in_the_clients_unit(editor, encoding, column):
    await editor.start(encoding=encoding)
    (diagnostic,) = await editor.open(TEXT)
    assert diagnostic.range.start.character == column
    assert await editor.hover(4, column)
    assert not await editor.hover(4, column - 1)


async def test_correct_code_is_quiet_until_the_user_asks(editor):
    await editor.start()
    await editor.open(TEXT)
    assert await editor.actions(8) == []
    assert await editor.hover(8) is None
    assert await editor.actions(4, only=["source.fixAll"]) == []
    assert [action.title for action in await editor.actions(8, INVOKED)] == [SUGGEST]


async def test_st_proposes_what_pattern_leaves_unchanged(editor):
    await editor.start(settings={"learners": ["pattern", "st"]})
    await editor.open(TEXT)
    (suggest,) = await editor.actions(8, INVOKED)
    answer = await editor.run(suggest)
    assert [(stage["learner"], stage["verdict"] == "unchanged") for stage in answer["trace"]] == [
        ("pattern", True),
        ("st", False),
    ]
    assert answer["fixes"][0]["learner"] == "st"
    assert re.search(
        r"1\. \*\*pattern\*\* unchanged.*\n2\. \*\*st\*\* (unsure|accepted), [\d.]+ ms", await editor.hover(8)
    )

    editor.type("\n" + TEXT)  # the method moves, and stays the same
    actions = await editor.actions(9)
    assert [action.title for action in actions] == [fix["label"] for fix in answer["fixes"]]
    await editor.run(actions[0])
    assert answer["fixes"][0]["fixed"] in editor.edited() != editor.text

    editor.type(TEXT.replace("stream.close", "stream.reset"))
    assert await editor.actions(8) == []
    assert await editor.hover(8) is None


async def test_a_learner_added_while_the_server_runs_joins_the_cascade(editor, cli, tmp_path):
    await editor.start()
    await editor.open(TEXT)
    (suggest,) = await editor.actions(8, INVOKED)

    async def second_learner():
        return (await editor.run(suggest))["trace"][1]["learner"]

    assert await second_learner() == "edit"
    cli("learners", "add", shutil.copytree(WEIGHTS / "st", tmp_path / "team"))
    assert await second_learner() == "team"
    cli("learners", "remove", "team")
    assert await second_learner() == "edit"


async def test_a_fix_for_changed_text_is_refused(editor):
    await editor.start()
    await editor.open(TEXT)
    fix = (await editor.actions(4))[0]
    editor.type("\n" + TEXT)
    assert await editor.run(fix) is False
    assert not editor.applied
    assert "has changed" in editor.client.messages[0].message


async def test_a_finding_follows_the_fields_around_it(editor):
    await editor.start()
    assert await editor.open("class A { void set(int n) { n = n; } }") == []
    editor.type("class A { int n; void set(int n) { n = n; } }")
    assert len(await editor.diagnostics()) == 1


async def test_the_users_code_stays_text_in_a_hover(editor):
    await editor.start()
    await editor.open('class A { boolean m(A a) { return\na != null || a.is("`[x](command:y)<b>`"); } }')
    outside_code = re.sub("(?<![`\\\\])`[^`]+`", "", await editor.hover(1, 3))
    assert "command:y" in outside_code
    assert not re.search(r"(?<!\\)[\[<]", outside_code)


async def test_settings_switch_the_diagnostics_off(editor, project):
    await editor.start(project.root)
    assert await editor.open(TEXT, project.write("A.java", TEXT).as_uri())
    project.write("bugsieve.toml", "diagnostics = false")
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([]))
    assert await editor.diagnostics() == []
    editor.client.workspace_did_change_configuration(
        types.DidChangeConfigurationParams({"bugsieve": {"diagnostics": True}})
    )
    assert await editor.diagnostics()


async def test_localize_reads_unsaved_text_and_new_commits_and_reports_progress(editor, shop):
    await editor.start(shop.root)
    editor.client.progress_reports["bar"] = []
    uri = (shop.root / shop_path("Mailer")).as_uri()
    await editor.open("class Mailer { void beep(BarcodeScanner scanner) { scanner.beep(); } }", uri)
    first = (await editor.localize("Barcode scanner beeps", workDoneToken="bar")).files[0]
    assert (first.uri, first.methods[0].name) == (uri, "beep")
    kinds = [report.kind for report in editor.client.progress_reports["bar"]]
    assert (kinds[0], kinds[1], kinds[-1]) == ("begin", "report", "end")
    commit = shop.touch("Fix garbled umlauts", shop_path("Warehouse"))
    assert (await editor.localize("Umlauts are garbled")).similar[0].commit == commit


async def test_localize_can_be_cancelled_and_blocks_nothing(editor, project):
    for number in range(3000):
        project.write(f"A{number}.java", f"class A{number} {{ int field{number}; }}")
    await editor.start(project.root)
    request = asyncio.create_task(editor.localize("A7 fails", "slow"))
    await asyncio.sleep(0)
    editor.client.cancel_request(types.CancelParams("slow"))
    assert await editor.open(TEXT)
    with pytest.raises(JsonRpcException, match="canceled"):
        await request
    assert (await editor.localize("A7 fails")).files[0].path == "A7.java"


async def test_git_does_not_run_in_an_untrusted_workspace(editor, shop):
    await editor.start(shop.root, trusted=False)
    assert "untrusted" in (await editor.localize("Cart.subtotal is wrong")).notes[0]


async def test_bad_requests_get_an_answer(editor):
    await editor.start()
    await editor.open(TEXT)
    send = editor.client.protocol.send_request_async
    for request, cause in (
        (editor.localize("Cart"), "open a folder"),
        (editor.localize(5), "report"),
        (
            send("bugsieve/suggest", {"uri": editor.uri, "position": {"line": 0, "character": 0}}),
            "not in a method",
        ),
        (
            send("bugsieve/suggest", {"uri": "file:///B.java", "position": {"line": 0, "character": 0}}),
            "no Java file",
        ),
    ):
        with pytest.raises(JsonRpcException, match=cause):
            await asyncio.wait_for(request, 60)


def test_a_malformed_request_is_answered_and_the_server_ends_with_its_input():
    body = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "textDocument/hover", "params": {}})
    ended = subprocess.run(
        SERVER, input=f"Content-Length: {len(body)}\r\n\r\n{body}".encode(), capture_output=True, timeout=60
    )
    answer = json.loads(ended.stdout.partition(b"\r\n\r\n")[2])
    assert (ended.returncode, answer["id"], answer["error"]["code"]) == (0, 7, -32602)


async def test_an_editor_that_cannot_ask_is_told_the_suspects_and_shown_the_first(editor, shop):
    editor.can_ask = False
    await editor.start(shop.root)
    await editor.localize("Warehouse.restock adds too much", offer=True)
    while not editor.client.shown_documents:
        await asyncio.sleep(0.01)
    assert editor.client.shown_documents[0].uri.endswith("/Warehouse.java")
    assert editor.client.messages[-1].message.startswith("Suspects: Warehouse.java ")
