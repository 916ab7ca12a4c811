"""Name resolution within one file: the declarations that a method can see, and the types that they show."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Literal, NamedTuple, TypeVar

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
_SUPERTYPES = ("superclass", "super_interfaces", "extends_interfaces")
_Value = TypeVar("_Value")
_LITERALS = {
    **dict.fromkeys(("true", "false", "instanceof_expression"), "boolean"),
    **dict.fromkeys(("decimal_integer_literal", "hex_integer_literal", "octal_integer_literal"), "int"),
    "decimal_floating_point_literal": "double",
    "character_literal": "char",
    "string_literal": "String",
    "null_literal": "null",
}


class Declared(NamedTuple):
    """The declaration of a variable, parameter, field or method."""

    name: str
    kind: Literal["local", "parameter", "field", "method"]
    type: str
    """The erased type, such as `List` or `int[]`, or empty if not written. A method's is its return type."""
    node: Node
    modifiers: frozenset[str]
    start: int
    end: int
    """The name is in scope from the byte offset `start` up to `end`."""

    @property
    def parameters(self) -> list[Node]:
        listed = self.node.child_by_field_name("parameters")
        return parts(listed) if listed else []


class _SymbolTable:
    """Declarations in source order, with a lookup by name."""

    def __init__(self, declarations: Iterable[Declared]) -> None:
        self.declarations = list(declarations)
        self.methods: dict[str, list[Declared]] = {}
        self.variables: dict[str, list[Declared]] = {}
        for declared in sorted(self.declarations, key=_innermost_first):
            by_name = self.methods if declared.kind == "method" else self.variables
            by_name.setdefault(declared.name, []).append(declared)

    def variable(self, name: str, offset: int) -> Declared | None:
        candidates = self.variables.get(name, ())
        for place in range(bisect_left(candidates, -offset, key=lambda d: -d.start), len(candidates)):
            if offset < candidates[place].end:
                return candidates[place]
        return None


class Scope:
    """What a method can see. Whatever all methods of a class share is worked out once for the file."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.source = method.source

    def _shared(self, name: str, node: Node, compute: Callable[[], _Value]) -> _Value:
        memo = self.source.memo
        if (name, node.id) not in memo:
            memo[name, node.id] = compute()
        value: _Value = memo[name, node.id]
        return value

    @cached_property
    def _ancestors(self) -> list[Node]:
        return list(ancestors(self.method.node))

    @cached_property
    def _local_symbols(self) -> _SymbolTable:
        around = [node for node in self._ancestors if node.type in _REGIONS and node.type != "class_body"]
        if not around:
            return _read_locals(self.source, self.method.node)
        return self._shared("locals", around[-1], partial(_read_locals, self.source, around[-1]))

    @cached_property
    def _class_symbols(self) -> list[_SymbolTable]:
        """The members of each class around the method, innermost first."""
        bodies = (node for node in self._ancestors if node.type in CLASS_BODIES)
        return [self._shared("members", body, partial(_read_class, self.source, body)) for body in bodies]

    @cached_property
    def variables(self) -> list[Declared]:
        """Parameters and locals, those of the methods and initializers around this one too."""
        return self._local_symbols.declarations

    @cached_property
    def members(self) -> list[Declared]:
        """The fields and methods of the classes around the method, innermost class first."""
        if len(self._class_symbols) == 1:
            return self._class_symbols[0].declarations
        return list(chain.from_iterable(table.declarations for table in self._class_symbols))

    @cached_property
    def may_inherit(self) -> bool:
        """True if a supertype or a static import may bring in names that this file does not show."""
        return any(self._shared("open", node, partial(self._inherits, node)) for node in self._ancestors)

    def _inherits(self, node: Node) -> bool:
        if node.type in ("object_creation_expression", "enum_declaration", "ERROR"):
            return True
        if node == self.source.root and any(line.startswith("importstatic") for line in self.imports):
            return True
        return any(part.type in _SUPERTYPES for part in node.children)

    @cached_property
    def imports(self) -> list[str]:
        """The package and import declarations, without their spaces."""
        return self._shared("imports", self.source.root, partial(_read_imports, self.source))

    @cached_property
    def _inner_spans(self) -> list[tuple[int, int]]:
        """The offsets of the outermost lambdas and classes in the body."""
        spans: list[tuple[int, int]] = []
        for node in find(self.method.body, "lambda_expression", "class_body"):
            if not spans or spans[-1][1] <= node.start_byte:
                spans.append((node.start_byte, node.end_byte))
        return spans

    def owns(self, node: Node) -> bool:
        """Returns True if a node of the body is outside its lambdas and classes."""
        earlier = bisect_left(self._inner_spans, (node.start_byte, 0))
        return earlier == 0 or self._inner_spans[earlier - 1][1] <= node.start_byte

    def variable(self, name: str, offset: int) -> Declared | None:
        """Returns the local, parameter or field that a name means at an offset."""
        tables = (self._local_symbols, *self._class_symbols)
        visible = [declared for table in tables if (declared := table.variable(name, offset))]
        return min(visible, key=_innermost_first, default=None)

    def field(self, name: str) -> Declared | None:
        """Returns the field of this name in the method's own class."""
        fields = self._class_symbols[0].variables.get(name) if self._class_symbols else None
        return fields[0] if fields else None

    def methods(self, name: str) -> list[Declared]:
        """Returns the methods of this name in the classes around the method, innermost class first."""
        return [declared for table in self._class_symbols for declared in table.methods.get(name, ())]

    def resolve(self, node: Node) -> Declared | None:
        """Returns the declaration of the variable that `name` or `this.name` refers to."""
        if node.type == "identifier":
            return self.variable(self.source.text(node), node.start_byte)
        if node.type == "field_access" and child(node, "object").type == "this":
            return self.field(self.source.text(child(node, "field")))
        return None

    def written_type(self, declared: Declared) -> str:
        """Returns a declaration's type as written, with its type arguments."""
        holder = declared.node.parent if declared.node.type == "variable_declarator" else declared.node
        written = holder.child_by_field_name("type") if holder else None
        return self.source.text(written) if written else ""

    def type_of(self, node: Node) -> str:
        """Returns an expression's type, or an empty string if this file does not show it."""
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
        if (
            node.type == "method_invocation"
            and not node.child_by_field_name("object")
            and not self.may_inherit
        ):
            results = {method.type for method in self.methods(self.source.text(child(node, "name")))}
            return results.pop() if len(results) == 1 else ""
        return ""


def unwrap(node: Node) -> Node:
    """Returns the expression inside any parentheses."""
    while node.type == "parenthesized_expression":
        node = parts(node)[0]
    return node


def variable_uses(region: Node) -> Iterator[Node]:
    """Yields the identifiers that refer to a value, or to the class before a dot."""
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
    """Returns a type's simple name without type arguments, with `[]` for each dimension; empty for `var`."""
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
    declared = type_name(source, written, node) + ("[]" if spread else "")
    for name in names:
        start = name.start_byte
        yield Declared(source.text(name), kind, declared, node, modifiers_of(holder), start, region.end_byte)


def _innermost_first(declared: Declared) -> tuple[int, int]:
    return -declared.start, declared.end


def _read_imports(source: Source) -> list[str]:
    heads = (n for n in source.root.children if n.type in ("import_declaration", "package_declaration"))
    return ["".join(source.text(node).split()) for node in heads]


def _read_locals(source: Source, region: Node) -> _SymbolTable:
    found = (declared for node in find(region, *_DECLARING) for declared in _variables(source, node))
    return _SymbolTable(declared for declared in found if declared.name)


def _read_class(source: Source, body: Node) -> _SymbolTable:
    """A half-typed declaration has no name yet, and is left out."""
    return _SymbolTable(declared for declared in _read_members(source, body) if declared.name)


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
        elif node.type in ("method_declaration", "formal_parameter", "enum_constant"):
            declarators = [node]
        else:
            continue
        for declarator in declarators:
            name, declared = source.text(child(declarator, "name")), type_name(source, written, declarator)
            if node.type in ("method_declaration", "formal_parameter"):  # a record's component is both
                yield Declared(name, "method", declared, declarator, modifiers, *span)
            if node.type != "method_declaration":
                final = {"final"} if node.type == "formal_parameter" else set()
                yield Declared(name, "field", declared, declarator, modifiers | final, *span)
