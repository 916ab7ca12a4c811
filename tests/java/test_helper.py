"""The Java helper in the cache."""

import pytest

from support import needs


@needs("javac")
@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_the_java_helper_is_built_anew(tmp_path, monkeypatch, fault):
    from bugsieve.java.jvm.process import Jvm

    file = next((tmp_path / "cache").rglob("Helper.class"))
    file.write_bytes(b"damaged")
    if fault == "unwritable":
        monkeypatch.setenv("BUGSIEVE_CACHE_DIR", str(file / "below a file"))
    jvm = Jvm()
    assert jvm.compile("check", "", "", "A.java", "class A { B b; }", seconds=60)[0].line == 1
    jvm.close()
