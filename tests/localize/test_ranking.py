import json
import re
import shutil

import pytest

from support import SHOP, Project, shop_path

VOUCHER = "Voucher discounts are a cent off"


@pytest.fixture
def rank(cli, project):
    def run(report, *options, repo=None):
        ran = cli("localize", "-", "--json", "--repo", repo or project.root, *options, stdin=report)
        assert ran.status == 0, ran.err
        return ran.json

    return run


@pytest.mark.parametrize(
    ("report", "name", "reason", "method"),
    [
        (
            "at shop.pay.PaymentGateway$Retry.lambda$run$0(PaymentGateway.java:9)",
            "PaymentGateway",
            "stack trace",
            "run",
        ),
        ("Checkout says: The issuer declined this transaction", "PaymentGateway", "", "charge"),
        ('I only get "Your allowance of 20 megabytes is used up"', "Mailer", "resource bundle", "deliver"),
        (
            "Look at https://example.com/s/blob/main/src/main/java/shop/cart/Cart.java#L5",
            "Cart",
            "",
            "removeItem",
        ),
        ("调用 Session.logout() 之后仍然有效", "Session", "named", "logout"),
        ("Reserving lowers the inventory twice", "Warehouse", "", "reserve"),
        (VOUCHER, "Cart", "Fix rounding of voucher discounts", None),
    ],
)
def test_what_people_paste(shop, rank, report, name, reason, method):
    ranking = rank(report)
    first = ranking["files"][0]
    assert first["path"] == shop_path(name)
    assert any(reason in told for told in first["reasons"])
    assert method in (None, first["methods"][0]["name"])
    scores = [file["score"] for file in ranking["files"]]
    assert scores == sorted(scores, reverse=True)


def test_semirfl_by_flag_or_by_setting(shop, rank):
    flagged = rank("PaymentGateway refunds a receipt twice", "--ranker", "semirfl")
    assert flagged["files"][0]["path"] == shop_path("PaymentGateway")
    assert flagged != rank("PaymentGateway refunds a receipt twice")
    shop.write("bugsieve.toml", 'ranker = "semirfl"')
    assert flagged == rank("PaymentGateway refunds a receipt twice")


def test_similar_fixes_and_recency_name_their_commit(shop, rank):
    commit = shop.git("rev-parse", "HEAD~")
    shop.day += 1
    shop.commit("Nothing")
    ranking = rank(VOUCHER, "--at", "HEAD")
    assert ranking["similar"] == [
        {"commit": commit, "subject": "Fix rounding of voucher discounts", "files": [shop_path("Cart")]}
    ]
    assert any(
        f"3 days ago by {commit[:7]}: Fix rounding" in reason for reason in ranking["files"][0]["reasons"]
    )


@pytest.mark.parametrize(
    ("report", "weak"),
    [
        ("It is broken, please help", True),
        ("qwfp zxcv", True),
        ("🧾", True),
        ("Refund of a receipt is sent twice", False),
        (VOUCHER, False),
    ],
)
def test_a_weak_match_says_so(shop, rank, report, weak):
    ranking = rank(report)
    assert ranking["weak"] == weak == any("Weak match" in note for note in ranking["notes"])


def test_without_history_it_ranks_on_text_and_says_so(project, rank):
    for path, text in SHOP.items():
        project.write(path, text)
    ranking = rank("Refund of a receipt is sent twice")
    assert ranking["files"][0]["path"] == shop_path("PaymentGateway")
    assert "text alone" in ranking["notes"][0]


def test_a_shallow_clones_boundary_is_no_fix(shop, rank, tmp_path):
    shop.touch("Fix voucher discounts again", shop_path("Cart"))
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "shallow")
    ranking = rank(VOUCHER, repo=tmp_path / "shallow")
    assert "shallow" in " ".join(ranking["notes"])
    assert "voucher discounts again" not in json.dumps(ranking)


@pytest.mark.parametrize("twin", ["east", "west"])
def test_of_two_equal_files_the_fixed_one_comes_first(shop, rank, twin):
    other = {"east": "west", "west": "east"}[twin]
    shop.commit(
        "Add tills",
        {f"{side}/Till.java": "class Till { void beep() { scanner.read(); } }" for side in (twin, other)},
    )
    commit = shop.touch("Fix an overflow", f"{twin}/Till.java")
    shop.touch("Fix formatting", f"{other}/Till.java")
    shop.touch('Revert "Fix a hang"', f"{other}/Till.java")
    first = rank("The scanner beeps twice", "--at", "HEAD")["files"][0]
    assert first["path"] == f"{twin}/Till.java"
    assert f"fixed 2 days ago by {commit[:7]}: Fix an overflow" in first["reasons"]


def test_history_follows_a_rename(shop, rank):
    shop.git("mv", shop_path("Cart"), "src/main/java/shop/Trolley.java")
    shop.commit("Move it")
    assert rank(VOUCHER)["files"][0]["path"] == "src/main/java/shop/Trolley.java"


@pytest.mark.parametrize("ranker", ["default", "semirfl"])
def test_the_index_follows_edits_and_commits_as_a_fresh_one_would(shop, rank, tmp_path, ranker):
    def ranked():
        return rank("Barcode scanner beeps", "--ranker", ranker)

    ranked()
    shop.write("src/Till.java", "class Till { void beep(BarcodeScanner scanner) { scanner.beep(); } }")
    assert ranked()["files"][0]["path"] == "src/Till.java"
    (shop.root / shop_path("Mailer")).unlink()
    shop.commit("Fix the scanner")
    warm = ranked()
    shutil.rmtree(tmp_path / "cache")
    assert warm == ranked()
    assert shop.git("status", "--porcelain", "--ignored") == ""


def test_a_damaged_cache_changes_nothing(shop, rank, tmp_path):
    clean = rank(VOUCHER)
    (file,) = (tmp_path / "cache").glob("*.sqlite")
    file.write_bytes(file.read_bytes()[:5000] + b"junk" * 2000)
    assert rank(VOUCHER) == clean


def export(shop, *issues):
    rows = [
        {"number": n, "title": title, "createdAt": f"2020-09-{13 + day}T00:00:00Z"}
        for n, title, day in issues
    ]
    return shop.write("../issues.json", json.dumps(rows))


def test_an_imported_issue_leads_to_the_files_of_its_commit(shop, rank, cli):
    shop.touch("Done with #12", shop_path("Mailer"))
    shop.touch("Add more", shop_path("Warehouse"))
    assert rank("Umlauts are garbled")["files"][0]["path"] != shop_path("Mailer")
    ran = cli(
        "issues",
        "import",
        export(shop, (12, "Umlauts are garbled in greetings", 1), (13, "Other", 1)),
        "--repo",
        shop.root,
    )
    assert "2 issues; 1 linked" in ran.out
    assert rank("Umlauts are garbled")["files"][0]["path"] == shop_path("Mailer")


@pytest.mark.parametrize("ranker", ["default", "semirfl"])
def test_nothing_later_can_change_a_ranking_at_a_commit(shop, rank, cli, tmp_path, ranker):
    base = shop.touch("Prepare for #21", shop_path("Warehouse"))

    def ranked(repo=None):
        return rank(VOUCHER, "--at", base, "--ranker", ranker, repo=repo)

    before = ranked()
    shop.git("checkout", "-q", "-b", "side", "HEAD~2")
    day, shop.day = shop.day, 1  # older by its date, but no ancestor
    shop.touch("Fix voucher discounts", shop_path("Mailer"))
    rank(VOUCHER, "--ranker", ranker)
    shop.git("checkout", "-q", "main")
    shop.day = day
    shop.git("mv", shop_path("Cart"), "src/Voucher.java")
    shop.touch("Fix voucher discounts, closes #20", shop_path("Session"))
    shop.git("merge", "-q", "side", "-m", "Merge")
    shop.write(shop_path("Session"), "class Session { VoucherDiscounts cent; }")
    assert (
        cli("issues", "import", export(shop, (20, VOUCHER, 1), (21, VOUCHER, 12)), "--repo", shop.root).status
        == 0
    )
    assert rank(VOUCHER, "--ranker", ranker) != before
    assert ranked() == before
    shutil.rmtree(tmp_path / "cache")
    rank(VOUCHER, "--ranker", ranker)  # a cache that began with the future
    assert ranked() == before
    shop.git("clone", "-q", "--bare", shop.root, tmp_path / "bare.git")
    assert ranked(tmp_path / "bare.git") == before


def test_evaluate_replays_the_repositorys_fixes(shop, cli):
    shop.touch("Fix the refund of a receipt", shop_path("PaymentGateway"))
    shop.touch("Fix voucher discounts once more", shop_path("Cart"))
    figures = cli("evaluate", "--repo", shop.root, "--json").json
    assert figures["fixes"] == 3
    assert min(figures[ranker]["accuracy@1"] for ranker in ("bugsieve", "bm25")) >= 2 / 3
    assert re.search(
        "plain BM25.*commit messages, which are easier", cli("evaluate", "--repo", shop.root).out, re.DOTALL
    )


def test_a_repositorys_config_runs_no_program(shop, rank, tmp_path):
    program = Project(tmp_path / "tools").write("hook", f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    program.chmod(0o755)
    shop.write(".gitattributes", "* diff=own filter=own")
    for key in ("core.fsmonitor", "diff.own.textconv", "diff.external", "filter.own.clean", "core.pager"):
        shop.git("config", key, str(program))
    assert rank(VOUCHER)["files"]
    assert not (tmp_path / "ran").exists()
