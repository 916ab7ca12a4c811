"""The Java helper in the cache."""

from pathlib import Path

import pytest

from bugsieve.java.jvm.javac import Javac
from bugsieve.java.jvm.process import Jvm
from support import needs


@needs("javac")
@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_the_java_helper_is_built_anew(tmp_path, monkeypatch, fault):
    file = next((tmp_path / "cache").rglob("Helper.class"))
    file.write_bytes(b"damaged")
    if fault == "unwritable":
        monkeypatch.setenv("BUGSIEVE_CACHE_DIR", str(file / "below a file"))
    jvm = Jvm()
    assert Javac().check(jvm, {Path("A.java"): b"class A { B b; }"}, 60)[0].line == 1
    jvm.close()
