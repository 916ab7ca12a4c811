"""A workspace with several folders."""

from support import SHOP, Project, shop_path

TEXT = "class A {\n int m(int[] a) {\n  return a[a.length]; }\n}\n"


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
