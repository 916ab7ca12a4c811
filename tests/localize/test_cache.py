"""A cache that is damaged, shared or out of date changes no ranking."""

import json
import os
import shutil
import time

import pytest

from support import shop_path, start


@pytest.mark.parametrize("fault", ["half-written", "old", "unwritable"])
def test_a_bad_cache_changes_nothing(shop, ranking, tmp_path, monkeypatch, fault):
    expected = ranking(shop.root)
    (file,) = (tmp_path / "cache").glob("*.sqlite")
    if fault == "half-written":
        os.truncate(file, file.stat().st_size // 2)
    elif fault == "old":
        file.rename(file.with_name(f"{file.name.partition('.')[0]}.0.sqlite"))
    else:
        monkeypatch.setenv("BUGSIEVE_CACHE_DIR", str(file / "below a file"))
    assert ranking(shop.root) == ranking(shop.root) == expected
    assert list((tmp_path / "cache").glob("*.sqlite")) == [file]


def test_processes_share_one_cache_and_some_are_killed(shop, report, ranking, tmp_path):
    shop.commit("Add more", {f"more/A{n}.java": f"class A{n} {{ int voucher{n}; }}" for n in range(600)})
    running = [start("localize", report, "--repo", shop.root, "--json") for _ in range(4)]
    while not list((tmp_path / "cache").glob("*.sqlite")):
        time.sleep(0.001)
    for process in running[:2]:
        process.kill()
    answers = [json.loads(process.communicate()[0] or "0") for process in running[2:]]
    after = ranking(shop.root)
    shutil.rmtree(tmp_path / "cache")
    assert [[(f["path"], f["score"]) for f in answer["files"]] for answer in answers] == [after, after]
    assert after == ranking(shop.root)


def test_a_history_read_by_a_process_of_its_own_ranks_alike(shop, ranking, tmp_path, monkeypatch):
    expected = ranking(shop.root)
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setattr("bugsieve.localize.index.commit_reader._LARGE_BYTES", 0)
    assert ranking(shop.root) == ranking(shop.root) == expected


def test_after_a_switch_and_a_rebase_it_ranks_as_a_fresh_index(shop, ranking, tmp_path, monkeypatch):
    shop.git("checkout", "-q", "-b", "topic", "HEAD~2")
    shop.touch("Fix the voucher letter", shop_path("Mailer"))
    for number, step in enumerate([("status",), ("checkout", "main"), ("rebase", "main", "topic")]):
        shop.git(*step)
        warm = ranking(shop.root)
        with monkeypatch.context() as patch:
            patch.setenv("BUGSIEVE_CACHE_DIR", str(tmp_path / f"fresh{number}"))
            assert ranking(shop.root) == warm
