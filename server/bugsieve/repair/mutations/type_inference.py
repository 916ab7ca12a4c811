"""Heuristic type inference. It may be wrong, so it only steers `mutate` and never rejects a fix."""

import re
from functools import cached_property

from tree_sitter import Node

from bugsieve.java.flow import operator
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import BOXES, NUMBERS, Declared, Scope, type_name, unwrap
from bugsieve.repair.mutations.jdk import signatures

_WIDEST_FIRST = ("String", "double", "float", "long", "boolean")
_PREDICATE_NAME = re.compile(r"(?:is|has|can|should|contains|equals|exists|matches)(?![a-z])")
_INT_METHODS = frozenset({"size", "length", "indexOf", "compareTo", "compare", "hashCode", "ordinal"})
_NUMERIC_OPERATORS = frozenset(
    {"-", "*", "/", "%", "<", "<=", ">", ">=", "<<", ">>", ">>>", "-=", "*=", "/="}
)
_CONDITIONAL = ("if_statement", "while_statement", "do_statement", "for_statement", "ternary_expression")
_CHAINED = (
    *("binary_expression", "unary_expression", "assignment_expression", "ternary_expression"),
    *("method_invocation", "array_access"),
)
_MAX_RECURSION = 100
_TYPE_ARGUMENT = re.compile(r"[<,]\s*(?:\? \w+ )?([\w\[\]]+)(?:<[^<>]*>)?")


def is_compatible(value: str, place: str) -> bool:
    """Returns True if a value of one type may well replace one of the other. An empty type is unknown."""
    if value == "null" or place == "null":
        return not {value, place} & {*NUMBERS, "boolean", "void"}
    if not value or not place or value == place or {value, place} <= NUMBERS:
        return "void" not in (value, place)
    return value.endswith(place) or place.endswith(value) or (place == "Object" and value != "void")


class TypeInference:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._known: dict[int, str] = {}

    def type_of(self, node: Node) -> str:
        """Returns an expression's likely type, unboxed, or an empty string."""
        if node.id not in self._known and node.descendant_count > _MAX_RECURSION:
            for inner in reversed(find(node, *_CHAINED)):  # inner first, or a long chain overflows the stack
                self._infer(inner)
        return self._infer(node)

    def _infer(self, node: Node) -> str:
        if node.id not in self._known:
            found = self._declared(unwrap(node)) or self._types_from_usage.get(
                self._scope.source.text(node), ""
            )
            self._known[node.id] = BOXES.get(found, found)
        return self._known[node.id]

    def owner(self, receiver: Node) -> str:
        """Returns the class whose methods can be called on a receiver, which may itself name a class."""
        text = self._scope.source.text(receiver)
        return text if signatures(text) else self.type_of(receiver)

    @cached_property
    def _types_from_usage(self) -> dict[str, str]:
        """The types that operators imply for expressions that are declared elsewhere, by their text."""
        text, used = self._scope.source.text, {}
        kinds = "binary_expression", "unary_expression", "assignment_expression", "update_expression"
        for node in find(self._scope.method.body, *kinds, "array_access", *_CONDITIONAL):
            if condition := node.child_by_field_name("condition"):
                used[text(unwrap(condition))] = "boolean"
            elif node.type == "array_access":
                used[text(child(node, "index"))] = "int"
            elif (op := operator(node)) in ("&&", "||", "!"):
                used |= {text(unwrap(part)): "boolean" for part in parts(node)}
            elif op in _NUMERIC_OPERATORS or node.type == "update_expression":
                used |= {text(unwrap(part)): "int" for part in parts(node)}
            elif op in ("=", "==", "!="):
                shown = next(filter(None, map(self._scope.type_of, parts(node))), "")
                used |= {text(part): shown for part in parts(node) if shown not in ("", "null")}
        for variable in self._scope.variables:
            if variable.node.type == "variable_declarator" and (
                value := variable.node.child_by_field_name("value")
            ):
                used.setdefault(text(value), variable.type)
        return used

    def _declared(self, node: Node) -> str:
        if evident := self._scope.type_of(node):
            return evident
        if node.type == "binary_expression":
            both = [self._infer(part) for part in parts(node)]
            unknown = "" if operator(node) == "+" and "" in both and not NUMBERS & set(both) else "int"
            return next((name for name in _WIDEST_FIRST if name in both), unknown)
        if node.type in ("unary_expression", "update_expression", "assignment_expression"):
            return self._infer(parts(node)[0])
        if node.type == "ternary_expression":
            return next((found for part in parts(node)[1:] if (found := self._infer(part)) != "null"), "")
        if node.type == "array_access":
            array = self._infer(child(node, "array"))
            return array[:-2] if array.endswith("[]") else ""
        if node.type == "array_creation_expression":
            return type_name(self._scope.source, child(node, "type")) + "[]"
        if node.type == "field_access":
            return "int" if self._scope.source.text(child(node, "field")) == "length" else ""
        return self._result(node) if node.type == "method_invocation" else ""

    def _result(self, call: Node) -> str:
        name, receiver = self._scope.source.text(child(call, "name")), call.child_by_field_name("object")
        if receiver is None or receiver.type == "this":
            known = [method.type for method in self._scope.methods(name)]
        else:
            listed = [*signatures(self.owner(receiver)), *signatures("Object")]
            declared, given = self._scope.resolve(receiver), parts(child(call, "arguments"))
            known = [self.substitute(one.result, declared) for one in listed if one.name == name]
            if known == [""] and given and self.owner(receiver) == "Math":
                return self._infer(given[0])
        return (
            known[0]
            if known
            else "boolean"
            if _PREDICATE_NAME.match(name)
            else "int"
            if name in _INT_METHODS
            else ""
        )

    def substitute(self, name: str, declared: Declared | None) -> str:
        """Returns a signature's type, with the receiver's type argument in place of E or K."""
        if name not in ("E", "K"):
            return name
        arguments = _TYPE_ARGUMENT.findall(self._scope.written_type(declared)) if declared else []
        found: str = arguments[-1 if name == "E" else 0] if arguments else ""
        return BOXES.get(found, found)
