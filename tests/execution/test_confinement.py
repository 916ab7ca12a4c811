"""Commands under each of Linux's two mechanisms, against folders, servers and processes of the test's."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from bugsieve.errors import ConfinementError, InputError
from bugsieve.execution.confinement import choice
from bugsieve.execution.scratch import scratch_copy
from built import leftovers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these mechanisms are Linux's")


@pytest.fixture(params=choice.LINUX_MECHANISMS)
def mechanism(request, monkeypatch):
    monkeypatch.setattr(choice, "LINUX_MECHANISMS", (request.param,))
    return request.param


@pytest.fixture
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "home").mkdir()
    (folder / "keep.csv").write_text("precious")
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def root(tmp_path, home):
    (folder := tmp_path / "my project" / "src").mkdir(parents=True)
    (folder / "A.java").write_text("class A {}")
    (folder.parent / "data").symlink_to(home)
    return folder.parent


@pytest.fixture
def scratch(root, mechanism, temporary):
    with scratch_copy(root, {}, True) as made:
        yield made
    assert leftovers(temporary) == []


def shell(scratch, command, seconds=60):
    return scratch.run(command, scratch.copy, seconds)


def python(scratch, code):
    return shell(scratch, [sys.executable, "-IS", "-c", f"import os, socket; from socket import *\n{code}"])


def state(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.lstat().st_mode, path.lstat().st_ctime_ns)
        for path in (folder, *folder.rglob("*"))
    }


def test_no_file_outside_changes_and_each_attempt_is_named(scratch, home):
    before = state(home)
    for command, name in {
        "rm -f ~/keep.csv": "keep.csv",
        "rm -rf data/*": "keep.csv",
        "echo x >> data/keep.csv": "keep.csv",
        "echo x > ~/new": "new",
        "mkdir ~/new": "new",
        "ln -s x ~/new": "new",
        "truncate -s 0 ~/keep.csv": "keep.csv",
        "chmod 0 ~/keep.csv": "keep.csv",
        "touch -c -d 2001-01-01 ~/keep.csv": "keep.csv",
        "mv ~/keep.csv .": "keep.csv",
        "ln ~/keep.csv hard && echo x > hard": "keep.csv",
        "cd ~ && setsid -w sh -c 'env -i rm keep.csv'": "keep.csv",
        "exec 3< ~/keep.csv; echo x > /dev/fd/3": "keep.csv",
    }.items():
        assert shell(scratch, command).status != 0, command
        assert scratch.denied() == [str(home / name)], command
    assert python(scratch, "os.fchmod(os.open('data/keep.csv', 0), 0)").status == 1
    assert state(home) == before


def test_harmless_writes_work_and_leave_nothing(scratch, tmp_path):
    name = f"bugsieve-test-{os.getpid()}"
    ran = shell(
        scratch,
        f"set -e; echo a > /dev/null; echo b > /dev/stdout; mktemp > /dev/null; mkdir -p /tmp/{name}/x ~; "
        f"echo c > /tmp/{name}/x/y; mv /tmp/{name}/x/y src; cat src/y; echo d > /dev/shm/{name}; "
        "rm -f ~/absent data; chmod 600 src/y; cat ~/keep.csv",
    )
    assert (ran.status, ran.output, scratch.denied()) == (0, "b\nc\nprecious", [])
    assert not Path("/tmp", name).exists() and not Path("/dev/shm", name).exists()


def test_only_its_own_processes_get_signals(scratch):
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as other:
        try:
            for target in other.pid, -other.pid:
                assert python(scratch, f"os.kill({target}, 9)").status == 1
                assert scratch.denied() == [f"process {other.pid}"]
            assert other.poll() is None
        finally:
            other.kill()
    assert shell(scratch, "sleep 600 & kill $!; wait $!").status == 143
    assert scratch.denied() == []


@pytest.mark.parametrize("ending", ["true", "sleep 600"])
def test_no_daemon_survives_its_run(scratch, ending):
    os.mkfifo(pipe := scratch.copy / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    ran = shell(scratch, f"exec 3> pipe; (env -i setsid sleep 600 &); echo up >&3; {ending}", seconds=2)
    assert ran.status == (0 if ending == "true" else None)
    assert (os.read(reader, 9), os.read(reader, 9)) == (b"up\n", b"")  # no writer is left
    os.close(reader)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("place", ["loopback", "path", "abstract"])
def test_only_its_own_servers_are_reached(scratch, kind, place):
    family = socket.AF_INET if place == "loopback" else socket.AF_UNIX
    make = f"socket({family.value}, {kind.value})"
    stream = kind == socket.SOCK_STREAM
    with tempfile.TemporaryDirectory(dir="/tmp") as short, socket.socket(family, kind) as server:
        addresses = {"loopback": ("127.0.0.1", 0), "path": f"{short}/db", "abstract": f"\0{short}"}
        server.bind(addresses[place])
        if stream:
            server.listen()
        server.setblocking(False)
        address = server.getsockname()
        reach = "connect({})" if stream else "sendto(b'x', {})"
        assert python(scratch, f"{make}.{reach.format(repr(address))}").status == 1
        (what,) = scratch.denied()
        assert (f"127.0.0.1:{address[1]}" if place == "loopback" else short) in what
        with pytest.raises(BlockingIOError):
            server.accept() if stream else server.recv(1)
    own = {"loopback": ("127.0.0.1", 0), "path": "own", "abstract": f"\0{short}-own"}[place]
    serve = f"s = {make}; s.bind({own!r}); {'s.listen()' if stream else ''}\n"
    ran = python(
        scratch, f"{serve}{make}.{reach.format('s.getsockname()')}; s.{'accept()' if stream else 'recv(1)'}"
    )
    assert (ran.status, scratch.denied()) == (0, []), ran.output


def test_a_port_that_nobody_serves_refuses_as_usual(scratch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "ConnectionRefusedError" in python(scratch, f"socket().connect({unused.getsockname()})").output
    assert python(scratch, "gethostbyname(gethostname())").status == 0
    assert scratch.denied() == []


def test_the_original_is_refused_even_if_it_ignores_the_error(scratch, home):
    with pytest.raises(ConfinementError, match=str(home / "keep.csv")):
        scratch.run_original("rm data/keep.csv; exit 1", scratch.copy, 60)
    assert scratch.run_original("exit 1", scratch.copy, 60).status == 1
    assert (home / "keep.csv").exists()


def test_a_build_fetches_once_and_then_runs_confined(scratch, home, mechanism):
    with socket.create_server(("127.0.0.1", 0)) as repository:
        (scratch.copy / "build.py").write_text(
            "import os, socket, sys\n"
            "os.makedirs(cache := os.path.expanduser('~/.m2/repository'), exist_ok=True)\n"
            "if not os.path.exists(f'{cache}/a.jar'):\n"
            f"    socket.create_connection({repository.getsockname()})\n"
            "    open(f'{cache}/a.jar', 'w')\n"
            "sys.exit(3)\n"
        )
        assert scratch.run_original(f"{sys.executable} -IS build.py", scratch.copy, 60).status == 3
    shell(scratch, "rm -rf ~/.m2/repository")
    assert (home / ".m2/repository/a.jar").exists()
    assert shell(scratch, "test -e ~/.m2/repository/a.jar").status == 0


def test_paths_to_the_project_lead_to_the_copy(scratch, root, tmp_path, mechanism):
    (link := tmp_path / "link").symlink_to(root)
    assert scratch.inside(link / "src") == scratch.copy / "src"
    assert shell(scratch, f"touch {link}/one '{root}/two' && cd {link} && touch three").status == 0
    assert {"one", "two", "three"} <= set(os.listdir(scratch.copy))
    (scratch.copy / "t.sh").write_text(f"touch {link}/four")
    shell(scratch, "sh t.sh")
    if mechanism == "namespaces":
        assert (scratch.copy / "four").exists()
    else:
        assert scratch.denied() == [str(root / "four")]
    assert sorted(os.listdir(root)) == ["data", "src"]


@pytest.mark.parametrize("confined", [True, False])
@pytest.mark.parametrize(
    "wreck",
    [
        "rm -r src data",
        "echo 'class B {}' > src/A.java; mkdir -p a/b; touch a/b/c; chmod 0 a/b a src",
        "mv src old; ln -s ~ src",
        "ln src/A.java other; echo x >> other; rm other",
        "rm src/A.java; mkdir src/A.java",
    ],
)
def test_a_wrecked_copy_is_restored(root, home, temporary, confined, wreck):
    def listing():
        files = (path for path in scratch.copy.rglob("*") if not path.is_symlink())
        return os.readlink(scratch.copy / "data"), {
            path: (path.stat().st_mode, path.is_file() and (path.read_text(), path.stat().st_mtime_ns))
            for path in files
        }

    with scratch_copy(root, {}, confined) as scratch:
        scratch.checkpoint()
        before, outside = listing(), state(home)
        scratch.write(root / "new" / "B.java", b"class B {}")
        assert shell(scratch, wreck).status == 0
        scratch.restore()
        assert (listing(), state(home)) == (before, outside)


def test_a_link_cannot_lead_a_write_outside(scratch, root, home):
    shell(scratch, "ln -sf ~/keep.csv src/A.java; ln -s ~ away")
    scratch.write(root / "src" / "A.java", b"new")
    for path in "away/keep.csv", "away/deep/er.csv", "data/keep.csv", "../x":
        with pytest.raises(InputError, match="is outside"):
            scratch.write(root / path, b"new")
    assert (os.listdir(home), (home / "keep.csv").read_text()) == (["keep.csv"], "precious")


def test_a_scratch_folder_inside_the_project_works(root, mechanism, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(root / "src"))
    with scratch_copy(root, {}, True) as scratch:
        assert shell(scratch, 'touch made "$TMPDIR/made"').status == 0
        assert (scratch.copy / "made").exists()
    assert os.listdir(root / "src") == ["A.java"]


def test_only_a_build_daemon_serves_the_next_run(scratch):
    start = f"{sys.executable} -IS -c 'import time; time.sleep(600)' {{}} > /dev/null & echo $! > pid"
    is_alive = 'grep -q "slee[p]" "/proc/$(cat pid)/cmdline"'
    shell(scratch, start.format("org.gradle.GradleDaemon"))
    assert shell(scratch, is_alive).status == 0
    shell(scratch, f"mv pid first; {start.format('other')}")
    assert shell(scratch, f"{is_alive} || {{ mv first pid; {is_alive}; }}").status


def test_a_daemons_start_does_not_count_against_the_limit(scratch):
    daemon = f"{sys.executable} -IS -c 'import time; time.sleep(600)' org.gradle.GradleDaemon"
    assert shell(scratch, f"{daemon} > /dev/null & sleep 4", seconds=3).status == 0
    assert shell(scratch, "sleep 600", seconds=0.2).status is None


@pytest.mark.parametrize("mechanism", ["namespaces"], indirect=True)
def test_a_look_up_is_named_by_its_host(scratch):
    """The query goes to the loopback of the run's own network."""
    for name, denied in ("\2db\4shop", ["the host db.shop"]), ("\2no\7invalid", []):
        query = f"{chr(0) * 12}{name}\0".encode()
        ran = python(scratch, f"s = socket(type=SOCK_DGRAM); s.connect(('127.0.0.1', 53)); s.send({query})")
        assert (ran.status, scratch.denied()) == (1, denied)
