"""A small set of labelled bug reports, with its repository."""

import json
import lzma

from support import Project, in_class

THINGS = "anchor basket candle drum engine feather garden hammer island jacket kettle ladder".split()


def source(thing, value):
    return in_class(
        f"int {thing}Weight() {{ return {value}; }}\nvoid paint() {{ }}", f"class {thing.title()}"
    )


def write_reports(folder):
    """One repository, whose reports stand in for a training set and for a counted one."""
    project, rows = Project(folder / "clones" / "team+things"), []
    base = project.commit("Start", {f"{thing.title()}.java": source(thing, 0) for thing in THINGS})
    for number, thing in enumerate(3 * THINGS, 1):
        path = f"{thing.title()}.java"
        fix = project.commit("Fix a value", {path: source(thing, number)})
        texts = {"id": str(number), "summary": f"The weight of a {thing} is wrong", "description": ""}
        rows.append(
            texts | {"repo": "team/things", "fix_commit": fix, "base_commit": base, "fixed_files": [path]}
        )
        base = fix
    for name in ("storm", "tomcat", "tomcat-fulltext"):
        (folder / f"{name}.jsonl.xz").write_bytes(lzma.compress("\n".join(map(json.dumps, rows)).encode()))
    (folder / "peer-hits.json.xz").write_bytes(lzma.compress(b'{"tomcat": {"test_ids": ["20"]}}'))
    return folder
