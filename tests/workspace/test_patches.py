"""Patches over several files: where they hold, how they are written, and their diffs."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bugsieve.errors import InputError, StaleError
from bugsieve.workspace import writing
from bugsieve.workspace.diffs import git_diff
from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.patches import change_of
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.writing import write_patch
from support import needs


def replacing(path, anchor, old, new):
    data = Workspace().read(path).data
    start, inside = data.rindex(anchor.encode()), anchor.encode().index(old.encode())
    edit = TextEdit(inside, inside + len(old.encode()), new.encode())
    return change_of(path, data, start, start + len(anchor.encode()), [edit])


@pytest.fixture
def files(project):
    return project.write("A.java", "m(1);\nm(1);\n"), project.write("b/B.java", "n(2);\n")


@pytest.fixture
def patch(files):
    return replacing(files[0], "m(1);", "1", "7"), replacing(files[1], "n(2);", "2", "8")


def texts(files):
    return [path.read_text() for path in files]


def test_a_patch_follows_its_own_text(files, patch):
    files[0].write_text("// new\nm(1);\nother();\nm(1);\n")
    write_patch(patch, Workspace().saved)
    assert texts(files) == ["// new\nm(1);\nother();\nm(7);\n", "n(8);\n"]


@pytest.mark.parametrize(("number", "text"), [(1, "n(3);\n"), (0, "m(1);\n"), (0, "m(1);\n" * 3)])
def test_nothing_is_written_if_any_part_is_stale(files, patch, number, text):
    files[number].write_text(text)
    before = texts(files)
    with pytest.raises(StaleError, match=files[number].name):
        write_patch(patch, Workspace().saved)
    assert texts(files) == before


def test_a_failure_in_the_second_file_puts_the_first_back(files, patch, monkeypatch):
    before, replace = texts(files), os.replace

    def failing(source, target):
        if target == files[1]:
            raise OSError("no space left")
        replace(source, target)

    monkeypatch.setattr(writing.os, "replace", failing)
    with pytest.raises(OSError, match="no space"):
        write_patch(patch, Workspace().saved)
    assert texts(files) == before
    assert not list(files[0].parent.rglob(".bugsieve-*"))


def test_nothing_is_written_if_any_file_is_read_only(files, patch, monkeypatch):
    before = texts(files)
    monkeypatch.setattr(writing.os, "access", lambda path, _: path != files[1])
    with pytest.raises(InputError, match="read-only"):
        write_patch(patch, Workspace().saved)
    assert texts(files) == before


@pytest.mark.parametrize("has_hard_link", [False, True])
def test_a_file_keeps_its_owner_links_and_attributes(files, tmp_path, has_hard_link):
    path, owner = files[1], (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    path.chmod(0o640)
    os.setxattr(path, "user.team", b"billing")
    os.utime(path, (0, 0))
    (link := tmp_path / "Link.java").symlink_to(path)
    names = [path, link]
    if has_hard_link:
        names.append(tmp_path / "Hard.java")
        names[-1].hardlink_to(path)
    write_patch((replacing(link, "n(2);", "(2)", "()"),), Workspace().saved)
    status = path.stat()
    assert set(texts(names)) == {"n();\n"}
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777, link.is_symlink()) == (*owner, 0o640, True)
    assert (os.getxattr(path, "user.team"), status.st_mtime > 0) == (b"billing", True)


@needs("git")
@settings(max_examples=40)
@given(
    lines=st.lists(st.sampled_from(["a();", "", "// é", "}"]), max_size=14),
    place=st.integers(0, 14),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "latin-1"]),
    name=st.sampled_from(["A.java", "my code/A.java", 'ü/q"A.java']),
    new=st.sampled_from(["y", "", "y;\nz"]),
)
def test_git_applies_the_diff_to_the_same_bytes(tmp_path_factory, lines, place, newline, encoding, name, new):
    root, text = tmp_path_factory.mktemp("diff"), newline.join([*lines[:place], "x = 1;", *lines[place:]])
    (path := root / name).parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    diff = git_diff((replacing(path, "x = 1;", "x", new),), Workspace().read, root)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff.encode(), cwd=root, check=True)
    assert path.read_bytes() == text.replace("x", new).encode(encoding)
