"""A seeded storm of edits, cancellations and requests."""

import asyncio
from random import Random

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from protocol import INVOKED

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
