"""Resolves the simple name of a type: to the JDK, or to a declaration in this file or its project."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.errors import InputError
from bugsieve.java.parser import child, find, parts
from bugsieve.java.projects import package_of
from bugsieve.java.scope import modifiers_of, type_name
from bugsieve.java.source import MAX_SOURCE_BYTES, Source
from bugsieve.repair.rules.jdk import EXCEPTION_PARENTS, PACKAGES

TYPE_DECLARATIONS = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_MEMBER_KINDS = ("method_declaration", "field_declaration", "constant_declaration", "enum_constant")
_IMPORT_SYNTAX = re.compile(r"/\*.*?\*/|//[^\n]*|\b(?:import|static)\b|[\s;]", re.DOTALL)
_MAX_SUPERCLASSES = 20
"""Code that is being typed may inherit in a circle."""


class TypeDeclaration(NamedTuple):
    types: "TypeNames"
    """Those of the file that declares it."""
    node: Node

    @property
    def superclass(self) -> str:
        extended = self.node.child_by_field_name("superclass")
        return type_name(self.types.source, parts(extended)[0]) if extended else "Object"


class Member(NamedTuple):
    """A method, a field or an enum constant."""

    types: "TypeNames"
    declaration: Node
    node: Node
    """A field's declarator, and otherwise the declaration."""

    @property
    def type(self) -> str:
        return type_name(self.types.source, self.declaration.child_by_field_name("type"), self.node)

    @property
    def modifiers(self) -> frozenset[str]:
        if self.declaration.type in ("constant_declaration", "enum_constant"):
            return frozenset({"static", "final"})
        return modifiers_of(self.declaration)

    @property
    def owner(self) -> Node | None:
        body = self.declaration.parent
        body = body.parent if body and body.type == "enum_body_declarations" else body
        return body.parent if body else None


class TypeNames:
    """The types that one file can name."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._package = package_of(source)
        declarations = (node for node in source.root.children if node.type == "import_declaration")
        self.imports = [_IMPORT_SYNTAX.sub("", source.text(node)) for node in declarations]
        """Qualified names, which end with `.*` for a whole package."""
        self._imported = {one.rpartition(".")[2]: one for one in self.imports}
        self._is_jdk: dict[str, bool] = {}
        self._files: dict[str, Path | None] = {}

    @staticmethod
    def of(source: Source) -> "TypeNames":
        if TypeNames not in source.memo:
            source.memo[TypeNames] = TypeNames(source)
        types: TypeNames = source.memo[TypeNames]
        return types

    @cached_property
    def _nodes(self) -> list[Node]:
        return find(self.source.root, *TYPE_DECLARATIONS, "type_parameter", "scoped_type_identifier")

    @cached_property
    def _declared(self) -> dict[str, Node]:
        nodes = (node for node in self._nodes if node.type in TYPE_DECLARATIONS)
        return {self.source.text(child(node, "name")): node for node in nodes}

    @cached_property
    def type_variables(self) -> set[str]:
        names = (part for node in self._nodes if node.type == "type_parameter" for part in parts(node))
        return {self.source.text(name) for name in names if name.type == "type_identifier"}

    @cached_property
    def _qualified(self) -> dict[str, set[str]]:
        """For each simple name, the qualified names that the file imports or spells out."""
        spelled = (node for node in self._nodes if node.type == "scoped_type_identifier")
        found: dict[str, set[str]] = {}
        for name in [*self.imports, *("".join(self.source.words(node)) for node in spelled)]:
            found.setdefault(name.rpartition(".")[2], set()).add(name)
        return found

    def qualified(self, name: str) -> str:
        """Returns the qualified name that the file imports or spells out for a simple name, if any."""
        return self._imported.get(name) or min(self._qualified.get(name, ()), default="")

    @cached_property
    def _roots(self) -> list[Path]:
        """The file's source root, and for a test the root of the code under test."""
        path, package = self.source.path, self._package.split(".") if self._package else []
        folders = list(path.absolute().parent.parts) if path else []
        depth = len(folders) - len(package)
        if not folders or folders[depth:] != package:
            return []
        root = Path(*folders[:depth])
        return [root, root.parents[1] / "main" / "java"] if root.match("src/*/java") else [root]

    def _file(self, name: str) -> Path | None:
        """Returns the project's file that declares an imported class, or a class of this package."""
        if name not in self._files:
            self._files[name] = self._find_file(name) if name.isidentifier() else None
        return self._files[name]

    def _find_file(self, name: str) -> Path | None:
        if imported := self.qualified(name):
            pieces = imported.split(".")
            outermost = next((n for n, piece in enumerate(pieces) if piece[:1].isupper()), len(pieces))
            files = [root.joinpath(*pieces[: outermost + 1]) for root in self._roots]
        else:
            packages = [self._package, *(one[:-2] for one in self.imports if one.endswith(".*"))]
            files = [self.source.path.with_name(name)] if self.source.path else []
            files += [root.joinpath(*one.split("."), name) for one in packages for root in self._roots]
        return next((file for one in files if _is_file(file := one.with_suffix(".java"))), None)

    def is_own(self, name: str) -> bool:
        """Returns True if the file, its project or a library other than the JDK declares the name."""
        if name in self._declared or name in self.type_variables:
            return True
        if qualified := self._qualified.get(name):
            return not all(one.startswith(("java.", "javax.")) for one in qualified)
        return self._file(name) is not None

    def is_imported(self, name: str) -> bool:
        """Returns True if a class of `jdk.PACKAGES` needs no qualifier in this file."""
        package = PACKAGES[name]
        if self.is_own(name) or self._qualified.get(name, set()) - {f"{package}.{name}"}:
            return False
        wildcards = (f"{package}.*", "modulejava.base", "java.base")
        return package == "java.lang" or name in self._imported or any(w in self.imports for w in wildcards)

    def is_jdk(self, name: str) -> bool:
        """Returns True if a simple name means the class of `jdk.PACKAGES` wherever this file uses it."""
        if name in PACKAGES and name not in self._is_jdk:
            is_spelled_out = self._qualified.get(name) == {f"{PACKAGES[name]}.{name}"}
            # A snippet without a package and imports leaves the JDK's out too.
            is_snippet = not (self._package or self.imports or name in self._qualified)
            is_unimported = (is_spelled_out or is_snippet) and not self.is_own(name)
            self._is_jdk[name] = is_unimported or self.is_imported(name)
        return self._is_jdk.get(name, False)

    def declaration(self, name: str) -> TypeDeclaration | None:
        if name in self._declared:
            return TypeDeclaration(self, self._declared[name])
        file = self._file(name)
        types = _types_in(file) if file else None
        return TypeDeclaration(types, types._declared[name]) if types and name in types._declared else None

    def hierarchy(self, name: str) -> Iterator[TypeDeclaration]:
        """Yields the declarations of a class and its superclasses, as far as the project has them."""
        found = self.declaration(name)
        for _ in range(_MAX_SUPERCLASSES):
            if found is None:
                return
            yield found
            found = found.types.declaration(found.superclass)

    def ancestry(self, name: str) -> list[str]:
        """Returns the names of a class and its superclasses.

        The last is `Object` or `Throwable`, unless the chain leaves what the project and `jdk` show.
        """
        names, types = [name], self
        for found in self.hierarchy(name):
            names.append(found.superclass)
            types = found.types
        if not types.is_own(names[-1]):
            while parent := EXCEPTION_PARENTS.get(names[-1]):
                names.append(parent)
        return names

    @cached_property
    def members(self) -> dict[str, list[Member]]:
        """The members of all the file's classes, by name."""
        found: dict[str, list[Member]] = {}
        for declaration in find(self.source.root, *_MEMBER_KINDS):
            for node in declaration.children_by_field_name("declarator") or [declaration]:
                if name := node.child_by_field_name("name"):
                    found.setdefault(self.source.text(name), []).append(Member(self, declaration, node))
        return found

    def members_of(self, owner: str, name: str) -> list[Member]:
        """Returns the members with this name that a class of the project declares or inherits."""
        return [
            member
            for found in self.hierarchy(owner)
            for member in found.types.members.get(name, ())
            if member.owner == found.node
        ]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name that is too long, or a folder that cannot be read
        return False


def _types_in(file: Path) -> TypeNames | None:
    try:
        status = file.stat()
        return _read_types(file, status.st_mtime_ns) if status.st_size <= MAX_SOURCE_BYTES else None
    except (OSError, InputError):
        return None


@lru_cache(32)
def _read_types(file: Path, modified: int) -> TypeNames:
    """`modified` only keeps the cache from returning an earlier version of the file."""
    return TypeNames.of(Source(file.read_bytes(), path=file))
