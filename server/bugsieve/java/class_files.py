"""Reads from a compiled class its Java version and the names that it refers to."""

import re
import struct
from typing import NamedTuple

_MAGIC = b"\xca\xfe\xba\xbe"
_UTF8, _CLASS, _LONG, _DOUBLE = 1, 7, 5, 6
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4}
_MODULE_CONSTANT_SIZE = 2
_ABSTRACT = 0x0400
_VERSION_OF_JAVA_0 = 44
_IN_DESCRIPTOR = re.compile(r"L([^;<>()\[:\s]+)[;<]")


class ClassFile(NamedTuple):
    java_level: int
    is_abstract: bool
    superclass: str
    types: frozenset[str]
    """The binary name of each class in its code, signatures and annotations."""
    texts: frozenset[str]
    """Every text in its constant pool: also the names of members, and string literals."""


def read_class(data: bytes) -> ClassFile | None:
    """Returns None if the bytes are no class file."""
    try:
        return _read(data) if data.startswith(_MAGIC) else None
    except (struct.error, LookupError):
        return None


def _read(data: bytes) -> ClassFile:
    version, count = struct.unpack_from(">HH", data, 6)
    texts: dict[int, str] = {}
    classes: dict[int, int] = {}
    index, offset = 1, 10
    while index < count:
        tag, value = struct.unpack_from(">BH", data, offset)
        if tag == _UTF8:
            texts[index] = data[offset + 3 : offset + 3 + value].decode(errors="replace")
        elif tag == _CLASS:
            classes[index] = value
        offset += 1 + (2 + value if tag == _UTF8 else _CONSTANT_SIZES.get(tag, _MODULE_CONSTANT_SIZE))
        index += 2 if tag in (_LONG, _DOUBLE) else 1
    flags, _, parent = struct.unpack_from(">HHH", data, offset)
    names = {*(texts[name] for name in classes.values()), *_IN_DESCRIPTOR.findall(" ".join(texts.values()))}
    return ClassFile(
        version - _VERSION_OF_JAVA_0,
        bool(flags & _ABSTRACT),
        texts[classes[parent]].replace("/", ".") if parent else "",
        frozenset(name.replace("/", ".") for name in names),
        frozenset(texts.values()),
    )
