"""The names that a method can see in its own file, and the types that are evident from it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from tree_sitter import Node

from bugsieve.java.parser import ancestors, child, find, parts
from bugsieve.java.source import METHOD_KINDS, Method, Source

CLASS_BODIES = ("class_body", "interface_body", "enum_body")
INTEGERS = frozenset({"int", "long", "short", "byte", "char"})
NUMBERS = INTEGERS | {"float", "double"}
PRIMITIVES = NUMBERS | {"boolean"}
BOXES = {"Integer": "int", "Character": "char"} | {p.title(): p for p in PRIMITIVES - {"int", "char"}}
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})

_DECLARING = (
    *("variable_declarator", "formal_parameter", "catch_formal_parameter", "enhanced_for_statement"),
    *("resource", "lambda_expression", "instanceof_expression", "type_pattern", "record_pattern_component"),
)
_REGIONS = frozenset(
    {"block", "constructor_body", "switch_block", "for_statement", "lambda_expression", "catch_clause"}
    | {"try_with_resources_statement", "class_body", *METHOD_KINDS}
)
_NOT_VALUES = frozenset(
    {"labeled_statement", "break_statement", "continue_statement", "inferred_parameters", "switch_label"}
    | {"scoped_identifier", "type_pattern", "record_pattern", "record_pattern_component"}
)
_LITERALS = {
    **dict.fromkeys(("true", "false", "instanceof_expression"), "boolean"),
    **dict.fromkeys(("decimal_integer_literal", "hex_integer_literal", "octal_integer_literal"), "int"),
    "decimal_floating_point_literal": "double",
    "character_literal": "char",
    "string_literal": "String",
    "null_literal": "null",
}


class Declared(NamedTuple):
    name: str
    kind: Literal["local", "parameter", "field", "method"]
    type: str
    """Without type arguments, such as `List` or `int[]`; empty if not written. A method's is its result."""
    node: Node
    modifiers: frozenset[str]
    start: int
    end: int
    """It is visible between these offsets."""

    @property
    def parameters(self) -> list[Node]:
        listed = self.node.child_by_field_name("parameters")
        return parts(listed) if listed else []


class Scope:
    def __init__(self, method: Method) -> None:
        self.method = method
        self.source = method.source

    @cached_property
    def variables(self) -> list[Declared]:
        """Parameters and locals, those of the methods and initializers around this one too."""
        around = [n for n in ancestors(self.method.node) if n.type in _REGIONS and n.type != "class_body"]
        nodes = find(around[-1] if around else self.method.node, *_DECLARING)
        return [declared for node in nodes for declared in _variables(self.source, node)]

    @cached_property
    def members(self) -> list[Declared]:
        """The fields and methods of the classes around the method, innermost class first."""
        bodies = [node for node in ancestors(self.method.node) if node.type in CLASS_BODIES]
        return [member for body in bodies for member in _members(self.source, body)]

    @cached_property
    def is_open(self) -> bool:
        """Whether a supertype or a static import may bring in names that this file does not show."""
        for node in ancestors(self.method.node):
            if node.type in ("object_creation_expression", "enum_declaration", "ERROR"):
                return True
            if any(c.type in ("superclass", "super_interfaces", "extends_interfaces") for c in node.children):
                return True
        return any(line.startswith("importstatic") for line in self.imports)

    @cached_property
    def imports(self) -> list[str]:
        """The package and import declarations, without their spaces."""
        heads = (
            n for n in self.source.root.children if n.type in ("import_declaration", "package_declaration")
        )
        return ["".join(self.source.text(node).split()) for node in heads]

    @cached_property
    def _named(self) -> dict[str, list[Declared]]:
        named: dict[str, list[Declared]] = {}
        for declared in sorted([*self.variables, *self.members], key=lambda d: (-d.start, d.end)):
            named.setdefault(declared.name, []).append(declared)
        return named

    @cached_property
    def _inner_bodies(self) -> list[Node]:
        return find(self.method.body, "lambda_expression", "class_body")

    def owns(self, node: Node) -> bool:
        """Whether a node of the body is outside its lambdas and classes."""
        return not any(inner.start_byte < node.start_byte < inner.end_byte for inner in self._inner_bodies)

    def variable(self, name: str, offset: int) -> Declared | None:
        """The local, parameter or field that a name means at an offset."""
        return next(
            (d for d in self._named.get(name, ()) if d.kind != "method" and d.start <= offset < d.end), None
        )

    def field(self, name: str) -> Declared | None:
        """A field of the method's own class."""
        body = next((node for node in ancestors(self.method.node) if node.type in CLASS_BODIES), None)
        members = _members(self.source, body) if body else []
        return next((d for d in members if d.kind == "field" and d.name == name), None)

    def methods(self, name: str) -> list[Declared]:
        return [declared for declared in self._named.get(name, ()) if declared.kind == "method"]

    def resolve(self, node: Node) -> Declared | None:
        """The variable that `name` or `this.name` means."""
        if node.type == "identifier":
            return self.variable(self.source.text(node), node.start_byte)
        if node.type == "field_access" and child(node, "object").type == "this":
            return self.field(self.source.text(child(node, "field")))
        return None

    def written_type(self, declared: Declared) -> str:
        """With its type arguments."""
        holder = declared.node.parent if declared.node.type == "variable_declarator" else declared.node
        written = holder.child_by_field_name("type") if holder else None
        return self.source.text(written) if written else ""

    def type_of(self, node: Node) -> str:
        """An expression's type, or nothing if this file does not make it evident."""
        node = unwrap(node)
        if kind := _LITERALS.get(node.type):
            suffix = self.source.text(node)[-1].lower()
            return {("int", "l"): "long", ("double", "f"): "float"}.get((kind, suffix), kind)
        if declared := self.resolve(node):
            return declared.type
        if node.type in ("cast_expression", "object_creation_expression"):
            return type_name(self.source, child(node, "type"))
        if node.type == "array_access":
            array = self.type_of(child(node, "array"))
            return array[:-2] if array.endswith("[]") else ""
        if node.type in ("binary_expression", "unary_expression"):
            return "boolean" if child(node, "operator").type in {"&&", "||", "!", *COMPARISONS} else ""
        if node.type == "method_invocation" and not node.child_by_field_name("object") and not self.is_open:
            results = {method.type for method in self.methods(self.source.text(child(node, "name")))}
            return results.pop() if len(results) == 1 else ""
        return ""


def unwrap(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = parts(node)[0]
    return node


def variable_uses(region: Node) -> Iterator[Node]:
    """The identifiers that stand for a value, or for the class before a dot."""
    for node in find(region, "identifier"):
        parent = node.parent
        assert parent
        named = any(
            parent.child_by_field_name(field) == node for field in ("name", "field", "parameters", "key")
        )
        referred = parent.type == "method_reference" and node != parent.children[0]
        if not (named or referred or parent.type in _NOT_VALUES):
            yield node


def modifiers_of(node: Node) -> frozenset[str]:
    listed = node.children[0].children if node.child_count and node.children[0].type == "modifiers" else []
    return frozenset(modifier.type for modifier in listed)


def type_name(source: Source, written: Node | None, declarator: Node | None = None) -> str:
    text = source.text(written) if written else ""
    dimensions = declarator.child_by_field_name("dimensions") if declarator else None
    depth = text.rpartition(">")[2].count("[") + (source.text(dimensions).count("[") if dimensions else 0)
    name = text.partition("<")[0].partition("[")[0].rpartition(".")[2].strip()
    return "" if name in ("", "var") else name + "[]" * depth


def _variables(source: Source, node: Node) -> Iterator[Declared]:
    parent = node.parent
    assert parent
    name, holder = node.child_by_field_name("name"), node
    written = node.child_by_field_name("type")
    names = [name] if name else []
    if node.type == "variable_declarator":
        if parent.type in ("field_declaration", "constant_declaration"):
            return
        holder, written = parent, parent.child_by_field_name("type")
    elif node.type == "lambda_expression":
        listed = child(node, "parameters")
        names = [n for n in [listed, *listed.named_children] if n.type == "identifier"]
    elif node.type in ("type_pattern", "record_pattern_component"):
        written, names = parts(node)[0], [n for n in parts(node)[-1:] if n.type == "identifier"]
    elif node.type == "instanceof_expression":
        written = node.child_by_field_name("right")
    if not names:
        return
    spread = holder.type == "spread_parameter"
    if spread or node.type == "catch_formal_parameter":
        written = next((part for part in parts(holder) if part.type != "modifiers"), None)
    own = node.type in ("enhanced_for_statement", "lambda_expression")
    region = node if own else next((n for n in ancestors(node) if n.type in _REGIONS), node)
    kind: Literal["parameter", "local"] = "parameter" if region.type in METHOD_KINDS else "local"
    declared = type_name(source, written, node) + "[]" * spread
    for name in names:
        start = name.start_byte
        yield Declared(source.text(name), kind, declared, node, modifiers_of(holder), start, region.end_byte)


def _members(source: Source, body: Node) -> list[Declared]:
    if ("members", body.id) not in source.memo:
        source.memo["members", body.id] = list(_read_members(source, body))
    members: list[Declared] = source.memo["members", body.id]
    return members


def _read_members(source: Source, body: Node) -> Iterator[Declared]:
    span = body.start_byte, body.end_byte
    components = body.parent.child_by_field_name("parameters") if body.parent else None
    nodes = [*(parts(components) if components else ()), *parts(body)]
    nodes += [member for node in nodes if node.type == "enum_body_declarations" for member in parts(node)]
    for node in nodes:
        written, modifiers = node.child_by_field_name("type"), modifiers_of(node)
        if node.type in ("constant_declaration", "enum_constant"):
            modifiers |= {"static", "final"}
        if node.type in ("field_declaration", "constant_declaration"):
            declarators = node.children_by_field_name("declarator")
        else:
            declarators = [node] * (node.type in ("method_declaration", "formal_parameter", "enum_constant"))
        for declarator in declarators:
            name, declared = source.text(child(declarator, "name")), type_name(source, written, declarator)
            if node.type in ("method_declaration", "formal_parameter"):  # a record's component is both
                yield Declared(name, "method", declared, declarator, modifiers, *span)
            if node.type != "method_declaration":
                final = {"final"} if node.type == "formal_parameter" else set()
                yield Declared(name, "field", declared, declarator, modifiers | final, *span)
