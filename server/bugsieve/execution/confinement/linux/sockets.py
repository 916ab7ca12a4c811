"""Judges the system calls that reach a server."""

import errno
import os
import re
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

from bugsieve.execution.confinement.linux.files import Files, Use, resolve
from bugsieve.execution.confinement.linux.processes import descendants
from bugsieve.execution.confinement.linux.seccomp import DeniedError, SystemCall

SOCKET_CALLS = "bind", "connect", "sendto", "sendmsg", "sendmmsg"
_MESSAGE = struct.Struct("PIPN32x")
"""A struct mmsghdr, which starts with a struct msghdr: the address, its size, the buffers, their count."""
_LONGEST_ADDRESS, _MOST_MESSAGES = 128, 1024
_DNS_PORT, _DNS_HEADER, _LONGEST_QUERY = 53, 12, 512
_TCP_LISTEN = "0A"
_HARMLESS_NAMES = re.compile(r"(?:^|\.)(?:localhost|invalid)(?:\.|$)|\.arpa$")


def _messages(request: SystemCall) -> Iterator[tuple[bytes, int]]:
    """Yields each address of the call, which is empty on a connected socket, and where its data starts."""
    _, first, second, _, address, size = request.arguments
    if request.name in ("bind", "connect"):
        found = [(first, request.integer(2), 0)]
    elif request.name == "sendto":
        found = [(address, request.integer(5), first)]
    else:
        found = []
        for index in range(min(second, _MOST_MESSAGES) if request.name == "sendmmsg" else 1):
            header = request.read(first + index * _MESSAGE.size, _MESSAGE.size).ljust(_MESSAGE.size)
            address, size, buffers, count = _MESSAGE.unpack(header)
            found.append((address, size, struct.unpack("P", request.read(buffers, 8))[0] if count else 0))
    for address, size, data in found:
        yield (request.read(address, min(size, _LONGEST_ADDRESS)) if address and size else b""), data


def _queried_name(query: bytes) -> str:
    labels, rest = [], query[_DNS_HEADER:]
    while rest and rest[0]:
        labels.append(rest[1 : 1 + rest[0]].decode("ascii", "replace"))
        rest = rest[1 + rest[0] :]
    return ".".join(labels)


def _listeners(processes: int, process: str, protocol: str, port: int) -> set[str]:
    """Returns the sockets that serve the port in the network of that process, as /proc names them."""
    found = set()
    for table in protocol, f"{protocol}6":
        with (
            suppress(FileNotFoundError),
            open(os.open(f"{process}/net/{table}", 0, dir_fd=processes)) as file,
        ):
            for row in map(str.split, file):
                if row[1].endswith(f":{port:04X}") and (protocol == "udp" or row[3] == _TCP_LISTEN):
                    found.add(f"socket:[{row[9]}]")
    return found


def _open_files() -> dict[str, str]:
    """Returns what the run has open, each with one of the links in /proc that lead to it."""
    found = {}
    for process in descendants():
        with suppress(OSError), os.scandir(f"/proc/{process}/fd") as links:
            for link in links:
                with suppress(OSError):
                    found[os.readlink(link)] = link.path
    return found


def _is_local(family: int, host: str) -> bool:
    if re.match(r"2(?:2[4-9]|[3-5]\d)\.|ff", host):  # a multicast address can be bound too
        return False
    try:
        with socket.socket(family) as probe:
            probe.bind((host, 0))
    except OSError:
        return False
    return True


class Sockets:
    def __init__(self, files: Files, machine_processes: int, machine_process: str) -> None:
        """The last two are a descriptor of the machine's own /proc, and a process in its network."""
        self._files, self._machine = files, (machine_processes, machine_process)
        self._own = os.open("/proc", os.O_PATH), "self"
        self._abstract_names: set[bytes] = set()
        self._resolvers: set[str] = set()
        self._servers: dict[tuple[str, int], dict[str, str]] = {}

    def check(self, request: SystemCall) -> None:
        link = f"/proc/{request.thread}/fd/{request.integer(0)}"
        for address, data in _messages(request):
            family = struct.unpack_from("H", address)[0] if address else socket.AF_UNSPEC
            if not address and self._resolvers and os.readlink(link) in self._resolvers:
                self._deny_lookup(_queried_name(request.read(data, _LONGEST_QUERY)))
            elif family == socket.AF_UNIX:
                self._check_unix(request, address[2:])
            elif request.name == "bind" or family in (socket.AF_UNSPEC, socket.AF_NETLINK):
                continue
            elif family in (socket.AF_INET, socket.AF_INET6):
                self._check_internet(request, link, family, address)
            else:
                raise DeniedError(errno.EACCES, f"an address of family {family}")

    def _deny_lookup(self, name: str) -> None:
        is_harmless = _HARMLESS_NAMES.search(name) or name.split(".")[0] == socket.gethostname().split(".")[0]
        raise DeniedError(errno.ENETUNREACH, "" if is_harmless else f"the host {name}")

    def _check_unix(self, request: SystemCall, name: bytes) -> None:
        if name[:1] in (b"", b"\0"):
            if request.name == "bind":
                self._abstract_names.add(name)
            elif name not in self._abstract_names:
                raise DeniedError(
                    errno.ECONNREFUSED, f"the socket @{os.fsdecode(name.replace(bytes(1), b''))}"
                )
            return
        path = resolve(request.thread, os.fsdecode(name.partition(b"\0")[0]), request.name != "bind")
        if request.name == "bind":
            self._files.check_path(path, Use.MAKE)
        elif not os.path.exists(path):
            raise DeniedError(errno.ENOENT)
        elif not self._files.is_own(path):
            raise DeniedError(errno.EACCES, f"the socket {path}")

    def _check_internet(self, request: SystemCall, link: str, family: int, address: bytes) -> None:
        port = int.from_bytes(address[2:4])
        host = socket.inet_ntop(family, address[4:8] if family == socket.AF_INET else address[8:24])
        host = host.removeprefix("::ffff:") if "." in host else host
        server = f"{host}:{port}" if "." in host else f"[{host}]:{port}"
        protocol = "udp" if os.getxattr(link, "system.sockprotoname").startswith(b"UDP") else "tcp"
        is_local = _is_local(socket.AF_INET if "." in host else socket.AF_INET6, host)
        if is_local and self._is_own_server(protocol, port):
            return
        if (protocol, port, request.name) == ("udp", _DNS_PORT, "connect"):
            # The socket stays unconnected. The query that follows tells which host is wanted.
            self._resolvers.add(os.readlink(link))
            raise DeniedError(0)
        if not is_local:  # the C library connects to port 0 only to sort addresses
            raise DeniedError(errno.ENETUNREACH, server if port else "")
        if _listeners(*self._machine, protocol, port):
            raise DeniedError(errno.ECONNREFUSED, server)
        if protocol == "tcp":
            raise DeniedError(errno.ECONNREFUSED)

    def _is_own_server(self, protocol: str, port: int) -> bool:
        with suppress(KeyError, OSError):  # the kernel's tables take milliseconds to read
            if all(os.readlink(link) == name for name, link in self._servers[protocol, port].items()):
                return True
        if not (listeners := _listeners(*self._own, protocol, port)):
            return False
        if not listeners <= (open_files := _open_files()).keys():
            return False
        self._servers[protocol, port] = {name: open_files[name] for name in listeners}
        return True
