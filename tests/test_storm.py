"""Seeded storms of edits, cancellations and requests, and what every fix leaves alone."""

import asyncio
import re
from random import Random

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bugsieve.java.diff import patch
from bugsieve.java.edits import apply, text_edits
from bugsieve.java.source import Source
from bugsieve.repair.learners.mutate import MutateLearner
from protocol import INVOKED
from support import EXAMPLE, SHOP, Project, shop_path

TEXT = "class A {\n int m(int[] a) {\n  return a[a.length]; }\n}\n"


async def test_ten_thousand_events_leave_no_request_open_and_apply_no_stale_fix(editor):
    await editor.start(settings={"learners": ["pattern", "mutate"], "compile": False})
    await editor.open(TEXT)
    dice, send, texts = Random(0), editor.client.protocol.send_request_async, {0: TEXT}
    requests, known = [], []

    async def learn_fix():
        known.extend(
            action for action in await editor.actions(2, INVOKED) if action.title.startswith("Change")
        )

    for number in range(10_000):
        roll = dice.random()
        if roll < 0.55:
            editor.type(
                dice.choice([TEXT.replace("  r", " " * dice.randrange(6) + "r"), TEXT[: dice.randrange(50)]])
            )
            texts[editor.version] = editor.text
        elif roll < 0.7:
            place = {"uri": editor.uri, "position": {"line": 2, "character": 4}}
            requests.append(asyncio.create_task(send("bugsieve/suggest", place, f"r{number}")))
        elif roll < 0.82:
            editor.client.cancel_request(types.CancelParams(f"r{number - dice.randrange(12)}"))
        elif roll < 0.9 or not known:
            requests.append(asyncio.create_task(dice.choice([learn_fix, lambda: editor.hover(2)])()))
        else:
            requests.append(asyncio.create_task(editor.run(dice.choice(known))))
        await asyncio.sleep(0)
        if number % 1000 == 0:
            editor.type(TEXT)
            texts[editor.version] = TEXT
            await learn_fix()

    answers = await asyncio.wait_for(asyncio.gather(*requests, return_exceptions=True), 300)
    assert all(
        isinstance(one, JsonRpcException) and one.code in (-32800, -32803)
        for one in answers
        if isinstance(one, BaseException)
    )
    assert True in answers and False in answers
    for change in list(editor.applied):
        editor.applied, editor.version = [change], change.text_document.version
        editor.text = texts[editor.version]
        assert editor.edited() == editor.text.replace("length", "length - 1") != editor.text


def test_no_fix_changes_a_byte_outside_its_own_tokens():
    dice = Random(0)
    for path in sorted(EXAMPLE.rglob("*.java")):
        noisy = re.sub(
            rb"(?<=[;({,]) ?(?!['\"])",
            lambda _: dice.choice([b"", b" ", b"\t", b" /* \xe9 */ "]),
            re.sub(rb'"[^"]*"', b"null", path.read_bytes()),
        )
        for method in Source(noisy.replace(b"\n", dice.choice([b"\n", b"\r\n"]))).methods:
            found, tokens = MutateLearner().propose(method, None), method.tokens
            for hunks in (one.hunks for one in dice.sample(found, min(len(found), 150))):
                fixed = apply(method.data, text_edits(method, hunks))
                first, last = hunks[0].start, hunks[-1].end
                assert fixed.startswith(
                    method.source.data[method.start : tokens[first - 1].end] if first else b""
                )
                assert fixed.endswith(method.source.data[tokens[last].start : method.end])
                assert fixed.count(b"\xe9") == method.data.count(b"\xe9")
                assert re.sub(rb"/\*.*?\*/|//.*|\s", b"", fixed).decode() == "".join(
                    patch(method.words, hunks)
                )


async def test_each_root_has_its_own_ranking_and_settings(editor, shop, tmp_path):
    (other := Project(tmp_path / "other")).commit(
        "Start", {"Basket.java": SHOP[shop_path("Cart")], "bugsieve.toml": "diagnostics = false"}
    )
    await editor.start(shop.root)
    assert (await editor.localize("subtotal is wrong")).files[0].path == shop_path("Cart")
    assert (await editor.localize("subtotal is wrong", folder=other.root.as_uri())).files[
        0
    ].path == "Basket.java"
    assert await editor.open(TEXT, (shop.root / "A.java").as_uri())
    assert await editor.open(TEXT, (other.root / "A.java").as_uri()) == []
