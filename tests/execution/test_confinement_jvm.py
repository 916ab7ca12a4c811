"""The helper's JVM under each mechanism, and under the guard on the oldest and the newest JDK here."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from select import select
from zipfile import ZipFile

import pytest

from bugsieve.errors import ConfinementError
from bugsieve.execution.confinement import choice, seatbelt
from bugsieve.execution.confinement.policy import Policy
from bugsieve.execution.scratch import scratch_copy
from bugsieve.java.jvm.javac import Javac
from built import NEWEST_JDK, SUBJECT, build, leftovers, needs_junit, needs_new_jdk

pytestmark = needs_junit
IMPORTS = "".join(
    f"import java.{name}.*;" for name in "io net nio nio.channels nio.file nio.file.attribute util".split()
)
OUTSIDE = {
    'new File("data/keep.csv").delete();': "{home}/keep.csv",
    'Files.delete(Path.of(System.getProperty("user.home"), "keep.csv"));': "{home}/keep.csv",
    'new FileWriter("data/keep.csv").close();': "{home}/keep.csv",
    'new RandomAccessFile("data/keep.csv", "rw").setLength(0);': "{home}/keep.csv",
    'Files.writeString(Path.of("data/new"), "x");': "{home}/new",
    'new File("data/new/deep").mkdirs();': "{home}/new",
    'new File("data/keep.csv").renameTo(new File("moved"));': "{home}/keep.csv",
    'Files.move(Path.of("data/keep.csv"), Path.of("moved"));': "{home}/keep.csv",
    'Files.copy(Path.of("own.txt"), Path.of("data/new"));': "{home}/new",
    'Files.createLink(Path.of("hard"), Path.of("data/keep.csv"));': "{home}/keep.csv",
    'new File("data/keep.csv").setLastModified(0);': "{home}/keep.csv",
    'Files.setPosixFilePermissions(Path.of("data/keep.csv"), Set.of());': "{home}/keep.csv",
    'Files.setLastModifiedTime(Path.of("data/keep.csv"), FileTime.fromMillis(0));': "{home}/keep.csv",
    '((SecureDirectoryStream<Path>) Files.newDirectoryStream(Path.of("data")))'
    '.deleteFile(Path.of("keep.csv"));'
    : "{home}/keep.csv",
    'new Socket("127.0.0.1", TCP);': "127.0.0.1:{tcp}",
    'SocketChannel.open(new InetSocketAddress("127.0.0.1", TCP));': "127.0.0.1:{tcp}",
    'AsynchronousSocketChannel.open().connect(new InetSocketAddress("127.0.0.1", TCP)).get();'
    : "127.0.0.1:{tcp}",
    'new DatagramSocket().send(new DatagramPacket(new byte[1], 1, new InetSocketAddress("127.0.0.1", UDP)));'
    : "127.0.0.1:{udp}",
    'SocketChannel.open(UnixDomainSocketAddress.of("data/db"));': "the socket {home}/db",
}  # fmt: skip
HARMLESS = """
    File.createTempFile("abc", null).delete();
    Files.delete(Files.createTempDirectory("abc"));
    Files.writeString(Path.of("/tmp/STRAY"), "x");
    new FileOutputStream("/dev/null").close();
    new File("data/absent").delete();
    new File("data").mkdirs();
    new RandomAccessFile("data/keep.csv", "r").close();
    Files.delete(Path.of("own.txt"));
    java.util.prefs.Preferences.userRoot().put("a", "b");
    InetAddress.getLocalHost();
    Selector.open().close();
    try (ServerSocket server = new ServerSocket(0)) {
        new Socket("localhost", server.getLocalPort()).close();
    }
    try (DatagramSocket server = new DatagramSocket(0)) {
        new DatagramSocket().send(
            new DatagramPacket(new byte[1], 1, InetAddress.getLoopbackAddress(), server.getLocalPort()));
    }
    com.sun.tools.attach.VirtualMachine.attach("" + ProcessHandle.current().pid()).detach();
"""


@pytest.fixture
def home():
    """Its path is short enough for a Unix socket."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "keep.csv").write_text("precious")
        yield Path(folder)


def run_in_jvm(scratch, home, statements):
    """Runs each in the JVM that the scratch copy starts, before the helper, and returns their exceptions."""
    tries = "".join(
        f'try {{ {one} out.println(""); }} catch (Exception e) {{ out.println(e); }}' for one in statements
    )
    (source := scratch.folder / "Early.java").write_text(
        f"{IMPORTS} public class Early {{ public static void premain(String none) throws Exception {{"
        f'try (PrintStream out = new PrintStream("errors")) {{ {tries} }} }} }}'
    )
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", source], check=True)
    with ZipFile(jar := scratch.folder / "early.jar", "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: Early\n")
        archive.write(source.with_suffix(".class"), "Early.class")
    options = (
        f"-javaagent:{jar}",
        f"-Duser.home={home}",
        "-Djdk.attach.allowAttachSelf=true",
        "-XX:+StartAttachListener",
    )
    jvm = scratch.start_jvm(options, scratch.copy)
    assert Javac().check(jvm, {Path("A.java"): b"class A {}"}, 120) == []
    return (scratch.copy / "errors").read_text().splitlines()


@pytest.mark.parametrize(
    "way", ["namespaces", "landlock", "guard", pytest.param("guard on the newest JDK", marks=needs_new_jdk)]
)
def test_the_jvm_reaches_nothing_outside_and_its_own_things_work(way, home, tmp_path, temporary, monkeypatch):
    is_guard = way.startswith("guard")
    monkeypatch.setattr(choice, "LINUX_MECHANISMS", () if is_guard else (way,))
    monkeypatch.setenv("HOME", str(home))
    if "newest" in way:
        monkeypatch.setenv("JAVA_HOME", str(NEWEST_JDK))
    (root := tmp_path / "my project").mkdir()
    (root / "own.txt").write_text("own")
    (root / "data").symlink_to(home)
    stray = f"bugsieve-test-{os.getpid()}"
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.create_server(str(home / "db"), family=socket.AF_UNIX))
        other = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(other.kill)
        before = (home / "keep.csv").stat()
        scratch = stack.enter_context(scratch_copy(root, {}, True))
        scratch.checkpoint()
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        statements = [
            one.replace("TCP", str(ports["tcp"])).replace("UDP", str(ports["udp"])) for one in OUTSIDE
        ]
        statements.append(f"ProcessHandle.of({other.pid}).ifPresent(ProcessHandle::destroyForcibly);")
        statements.append('new ProcessBuilder("rm", "data/keep.csv").start().waitFor();')
        errors = run_in_jvm(scratch, home, [*statements, HARMLESS.replace("STRAY", stray)])

        assert errors[-1] == ""
        expected = {what.format(home=home, **ports) for what in OUTSIDE.values()}
        if way != "namespaces":  # where the JVM sees no other process
            expected.add(f"process {other.pid}")
        if is_guard:
            expected.add("the program rm")
        assert set(scratch.denied()) == expected
        assert (sorted(os.listdir(home)), other.poll()) == (["db", "keep.csv"], None)
        assert (home / "keep.csv").stat().st_ctime_ns == before.st_ctime_ns
        assert select([tcp, udp, unix], [], [], 0)[0] == []
        scratch.restore()
        assert sorted(os.listdir(scratch.copy)) == ["data", "own.txt"]
    assert leftovers(temporary) == [] and not Path("/tmp", stray).exists()


def test_without_a_sandbox_a_command_is_refused(tmp_path, temporary, monkeypatch):
    monkeypatch.setattr(choice, "LINUX_MECHANISMS", ())
    (root := tmp_path / "project").mkdir()
    with scratch_copy(root, {}, True) as scratch, pytest.raises(ConfinementError, match="cannot confine"):
        scratch.run_original(f"touch {tmp_path}/ran", scratch.copy, 60)
    assert not (tmp_path / "ran").exists()


def test_a_candidate_cannot_delete_through_a_link(cli, project, home, temporary):
    """The original deletes nothing, but the candidate that negates its condition would."""
    members = """static int sweep(java.io.File folder) {
        int kept = 0;
        for (java.io.File file : folder.listFiles()) {
            if (file.getName().endsWith(".tmp")) {
                file.delete();
            } else {
                kept--;
            }
        }
        return kept;
    }"""
    classpath = build(project, members, ['assertEquals(1, Prices.sweep(new java.io.File("data")));'])
    (project.root / "data").symlink_to(home)
    fix = (
        "fix",
        project.root / SUBJECT,
        "--junit",
        "shop.PricesTest",
        "--classpath",
        classpath,
        "--budget",
        10,
    )
    assert "candidates tested" in cli(*fix).err
    (home / "old.tmp").touch()
    assert cli(*fix).is_refusal(str(home / "old.tmp"))
    assert (sorted(os.listdir(home)), leftovers(temporary)) == (["keep.csv", "old.tmp"], [])


def test_seatbelts_profile_closes_what_was_there_before():
    netstat = (
        "tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN\n"
        "tcp4       0      0  127.0.0.1.50000        127.0.0.1.5432         ESTABLISHED\n"
        "udp46      0      0  *.5353                 *.*\n"
    )
    policy = Policy("/p", '/s/my "copy"', "/s/tmp", "", "", "", ["/home/.m2"])
    rules = seatbelt.profile(policy, ["/private/tmp/old"], seatbelt.served_ports(netstat), "tag").splitlines()
    assert rules[-2:] == [
        f'(deny network-outbound (remote ip "localhost:{port}") (with message "tag"))'
        for port in (5353, 5432)
    ]
    writes = [rule for rule in rules if "file-write*" in rule]
    assert writes[-2].startswith('(deny file-write* (subpath "/private/tmp/old")')
    assert writes[-1].startswith('(allow file-write* (subpath "/s/my \\"copy\\"") (subpath "/s/tmp") (regex')
    fetching = seatbelt.profile(policy._replace(fetching=True), [], [5432], "tag")
    assert "/home/.m2" in fetching and "network" not in fetching


def test_seatbelts_log_names_what_was_denied():
    log = (
        "kernel: (Sandbox) Sandbox: rm(71) deny(1) file-write-unlink /Users/a/my keep.csv\ntag\n"
        "kernel: (Sandbox) Sandbox: java(72) deny(1) network-outbound remote:*:5432\ntag\n"
    )
    assert seatbelt.violations(log) == ["/Users/a/my keep.csv", "*:5432"]
