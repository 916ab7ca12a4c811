"""A method as the rules see it: what its names mean, and which types its expressions have."""

import itertools
from collections import Counter
from functools import cached_property

from tree_sitter import Node

from bugsieve.java.flow import contains, statement_of, writes, written
from bugsieve.java.parser import ancestors, child, find, parts
from bugsieve.java.scope import CLASS_BODIES, Declared, modifiers_of, type_name, unwrap
from bugsieve.repair.rules.hunks import HunkBuilder
from bugsieve.repair.rules.jdk import COLLECTIONS, PACKAGES, TEXTS
from bugsieve.repair.rules.type_names import TYPE_DECLARATIONS, Member, TypeNames

_NOT_JDK = "own."
"""Marks a type that only shares its name with one of the JDK's, so that no rule takes it for that."""
_PATTERNS = ("instanceof_expression", "type_pattern", "record_pattern_component")


class Code(HunkBuilder):
    @cached_property
    def types(self) -> TypeNames:
        return TypeNames.of(self.source)

    @cached_property
    def calls(self) -> list[Node]:
        return find(self.method.body, "method_invocation")

    @cached_property
    def writes(self) -> list[Node]:
        return writes(self.method.body)

    @cached_property
    def member_uses(self) -> dict[str, list[tuple[Node, Node]]]:
        """Each call, field access and array access with its holder, in source order, by `holder_key`."""
        found: dict[str, list[tuple[Node, Node]]] = {}
        for node in find(self.method.body, "method_invocation", "field_access", "array_access"):
            if holder := node.child_by_field_name("array" if node.type == "array_access" else "object"):
                found.setdefault(holder_key(self, holder), []).append((node, holder))
        return found

    def tokens_of(self, node: Node) -> tuple[str, ...]:
        """Returns the tokens of a node of this method. For a large node it is quicker than `words`."""
        start, end, _ = self.replace(node)
        return self.method.words[start:end]

    @cached_property
    def own_class(self) -> Node | None:
        """The declaration of the method's class, or the expression that creates it if it is anonymous."""
        return next((node.parent for node in ancestors(self.method.node) if node.type in CLASS_BODIES), None)

    @cached_property
    def class_name(self) -> str:
        """The name of the method's class, or of the type that an anonymous class extends."""
        own = self.own_class
        name = own and (own.child_by_field_name("name") or own.child_by_field_name("type"))
        return type_name(self.source, name)

    @cached_property
    def result_type(self) -> str:
        """The method's return type. A constructor and an initializer have none."""
        node = self.method.node
        return self.checked_type(type_name(self.source, child(node, "type"), node)) if self.is_method else ""

    @property
    def is_method(self) -> bool:
        return self.method.node.type == "method_declaration"

    @cached_property
    def only_statement(self) -> Node | None:
        """The statement of a method that has just one."""
        listed = parts(self.method.body) if self.is_method else []
        return listed[0] if len(listed) == 1 else None

    def variable(self, name: str, offset: int) -> Declared | None:
        """Returns None where the nearest declaration may not be the one that the name means."""
        declared = super().variable(name, offset)
        if declared is None:
            return None
        node = declared.node
        if node.type == "enhanced_for_statement":
            value = child(node, "value")
            return self.field(name) if value.start_byte <= offset < value.end_byte else declared
        if node.type in _PATTERNS and name in self.types.members:
            statement = statement_of(node)
            return declared if statement and offset < statement.end_byte else None
        is_outer = not contains(self.own_class, node)
        return None if is_outer and self.types.members_of(self.class_name, name) else declared

    def checked_type(self, kind: str) -> str:
        """Returns a type's name, marked if it is not the JDK's class of that name."""
        name = kind.rstrip("[]")
        return _NOT_JDK + kind if name in PACKAGES and not self.types.is_jdk(name) else kind

    def named_type(self, node: Node) -> str:
        """Returns a type's name as it is written. It is quicker than `type_of`, and serves to rule out."""
        return super().type_of(node)

    def type_of(self, node: Node) -> str:
        node = unwrap(node)
        kind = self.named_type(node)
        if not kind and (declared := self.resolve(node)) and self.written_type(declared) == "var":
            value = initial_value(declared)
            is_typed = value and not value.type.endswith(("identifier", "access"))
            return self.type_of(value) if value and is_typed else ""
        return kind if node.type == "string_literal" else self.checked_type(kind)

    def declarations(self, node: Node) -> list[Member]:
        """Returns the project's declarations that a call or a field access may refer to."""
        is_call = node.type == "method_invocation"
        name_node = node.child_by_field_name("name" if is_call else "field")
        if name_node is None:
            return []
        name, owner = self.text(name_node), node.child_by_field_name("object")
        kind = self.type_of(owner).removeprefix(_NOT_JDK) if owner else ""
        if owner and not kind and self.looks_like_class(owner):
            kind = self.text(owner)
        if kind:
            found = self.types.members_of(kind, name)
        elif owner is None or owner.type in ("this", "super"):
            found = self.types.members.get(name) or self.types.members_of(self.class_name, name)
        else:
            found = self.types.members.get(name, [])
        return [one for one in found if (one.node.type == "method_declaration") == is_call]

    def looks_like_class(self, node: Node) -> bool:
        text = self.text(node) if node.type == "identifier" else ""
        is_named_so = text[:1].isupper() and not text.isupper()
        return bool(text) and not self.resolve(node) and (is_named_so or self.types.is_own(text))

    def may_have_type(self, node: Node, names: frozenset[str] | set[str]) -> bool:
        """Returns False if the project shows that an expression has none of these types."""
        node = unwrap(node)
        if kind := self.type_of(node):
            return kind in names
        if self.looks_like_class(node):
            return False
        return all(
            one.type in one.types.type_variables
            or (one.type in names and (one.type not in PACKAGES or one.types.is_jdk(one.type)))
            for one in self.declarations(node)
        )

    def may_be_instance(self, call: Node, names: frozenset[str] | set[str]) -> bool:
        """Returns True if a call may go to a method of one of these JDK classes, and not the project's."""
        receiver = call.child_by_field_name("object")
        return receiver is not None and self.may_have_type(receiver, names) and not self.declarations(call)

    def is_class(self, node: Node | None, name: str) -> bool:
        """Returns True if an expression, such as the `Math` of `Math.abs`, names that class of the JDK."""
        text = self.text(node) if node else ""
        if node and text == name:
            return self.resolve(node) is None and self.types.is_jdk(name)
        return text == f"{PACKAGES[name]}.{name}"

    def library(self, name: str) -> list[str]:
        """Returns the tokens that name a class of the JDK in this method."""
        is_hidden = any(one.name == name for one in self.variables) or name in self.types.members
        if self.types.is_imported(name) and not is_hidden:
            return [name]
        return f"{PACKAGES[name]}.{name}".replace(".", " . ").split()

    def measured(self, node: Node) -> Node | None:
        """Returns the array, text or collection whose length an expression is, if it is one."""
        node = unwrap(node)
        holder = node.child_by_field_name("object")
        if holder and node.type == "field_access" and self.text(child(node, "field")) == "length":
            kind = self.type_of(holder)
            return holder if kind.endswith("[]") or not (kind or self.declarations(node)) else None
        _, name, arguments = call_of(self, node)
        if name in ("length", "size") and not arguments:
            return holder if self.may_be_instance(node, TEXTS if name == "length" else COLLECTIONS) else None
        return None

    def same(self, first: Node, second: Node) -> bool:
        """Returns True for equal tokens, and for one field with and without `this`."""
        first, second = unwrap(first), unwrap(second)
        if {first.type, second.type} == {"identifier", "field_access"}:
            name, access = (first, second) if first.type == "identifier" else (second, first)
            if self.text(name) != self.text(child(access, "field")):  # it spares most files their scope
                return False
            declared = self.resolve(name)
            return declared is not None and declared.kind == "field" and declared == self.resolve(access)
        return first.type == second.type and self.words(first) == self.words(second)

    def same_type(self, first: Declared, second: Declared) -> bool:
        """Returns True if two variables have one declared type, with the same type arguments."""
        first_type, second_type = ("".join(self.written_type(one).split()) for one in (first, second))
        return bool(first.type) and first.type == second.type and first_type == second_type

    def is_assigned(self, variable: Node, start: int, end: int) -> bool:
        """Returns True if the method itself writes a variable between two offsets."""
        between = (node for node in self.writes if start <= node.start_byte and node.end_byte <= end)
        return any(self.same(written(node), variable) for node in between)

    def assigned_values(self, variable: Declared) -> list[Node]:
        """Returns a variable's initial value, and each assignment to its name in its scope."""
        scope = self.source.root.descendant_for_byte_range(variable.start, variable.end) or self.source.root
        own = (one for one in writes(scope) if self.words(written(one))[-1:] == (variable.name,))
        values = [initial_value(variable), *(one.child_by_field_name("right") or one for one in own)]
        return [unwrap(value) for value in values if value]

    @cached_property
    def _mentions(self) -> Counter[str]:
        return Counter(word for before, word in itertools.pairwise(self.method.words) if before != ".")

    def is_unused(self, variable: Declared) -> bool:
        """Returns True if the method declares a variable, gives it a value, and never mentions it again."""
        is_blank = (
            variable.node.type == "variable_declarator"
            and variable.kind == "local"
            and not initial_value(variable)
        )
        is_marked = variable.name.startswith(("unused", "ignore", "_")) or any(
            word.lower() == '"unused"' for word in self.source.words(variable.node)
        )
        is_own = contains(self.method.node, variable.node)
        return is_own and self._mentions[variable.name] == 1 and not (is_blank or is_marked)

    def can_assign(self, variable: Declared) -> bool:
        """Returns True if one more assignment to a variable compiles in this method."""
        if variable.kind == "field":
            return "final" not in variable.modifiers
        # A lambda or an inner class can only use a variable that is never assigned again.
        closures = find(self.method.body, "lambda_expression", "class_body")
        is_captured = any(
            variable.name in self.source.words(n) for n in closures if not contains(n, variable.node)
        )
        return (
            contains(self.method.node, variable.node)
            and "final" not in variable.modifiers
            and not is_captured
        )

    def is_inner_of_generic(self, name: str) -> bool:
        """Returns True if a class of the project is an inner class whose outer class has type parameters."""
        found = self.types.declaration(name)
        if found is None or "static" in modifiers_of(found.node):
            return False
        outer = (node for node in ancestors(found.node) if node.type in TYPE_DECLARATIONS)
        return any(node.child_by_field_name("type_parameters") for node in outer)


def holder_key(code: Code, node: Node) -> str:
    """Returns a text that is equal for expressions that differ only in spaces or a leading `this`."""
    return "".join(code.source.text(unwrap(node)).split()).removeprefix("this.")


def initial_value(variable: Declared) -> Node | None:
    return variable.node.child_by_field_name("value") if variable.node.type == "variable_declarator" else None


def call_of(code: Code, node: Node) -> tuple[Node | None, str, list[Node]]:
    """Returns a call's receiver, name and arguments. For any other node the name is empty."""
    if node.type != "method_invocation":
        return None, "", []
    return node.child_by_field_name("object"), code.text(child(node, "name")), parts(child(node, "arguments"))


def created_type(code: Code, node: Node | None) -> str:
    """Returns the class that a `new` creates. For an anonymous class or any other node it is empty."""
    if node is None or node.type != "object_creation_expression" or node.children[-1].type == "class_body":
        return ""
    return code.type_of(node)
