"""Trees as formulas, and back. The syntax is a small part of Python's, and is read with `ast`, never run."""

import ast
import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.trees.gp_types import (
    BOOL,
    COUNTING_TYPES,
    MAX_COUNT,
    MEASURE,
    NAMES_OF_VALUES,
    NUMBER,
    SPRITE_TYPE,
    WEIGHT,
)
from hyperheur.trees.registry import Member
from hyperheur.trees.tree import LARGEST_VALUE, MAX_HEIGHT, MAX_NODES, Tree, constant_node, is_constant, member_node

_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(8)
_INFIX = {
    "either": ("or", _OR),
    "both": ("and", _AND),
    "less": ("<", _COMPARISON),
    "add": ("+", _SUM),
    "multiply": ("*", _PRODUCT),
    "divide": ("/", _PRODUCT),
}
_BY_SYNTAX = {ast.Or: "either", ast.And: "both", ast.Add: "add", ast.Mult: "multiply", ast.Div: "divide"}
_MAX_LENGTH = 100_000


class _Phrase(NamedTuple):
    text: str
    binding: int = _ATOM
    is_term: bool = False  # a weighted measure or a constant, whose sign can be folded into a sum

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def node_label(node: Any, type_names: Sequence[str]) -> str:
    """A member's name, or a constant as it is written."""
    if not is_constant(node):
        return str(node.name)
    if node.ret is SPRITE_TYPE:
        return json.dumps(type_names[node.value], ensure_ascii=False)
    if node.ret in NAMES_OF_VALUES:
        return str(NAMES_OF_VALUES[node.ret][node.value])
    return repr(node.value).removesuffix(".0")


def format_tree(tree: Tree, type_names: Sequence[str]) -> str:
    """One line, which `parse_tree` reads back as the same tree."""

    def phrase(node: Any, parts: list[_Phrase]) -> _Phrase:
        label = node_label(node, type_names)
        match label if not is_constant(node) else "":
            case "constant":
                return _Phrase(parts[0].text, _ATOM, True)
            case "weighted":
                return _Phrase(f"{parts[0].text} * {parts[1].text}", _PRODUCT, True)
            case "add" if parts[1].is_term and parts[1].text.startswith("-"):
                return _Phrase(f"{parts[0].within(_SUM)} - {parts[1].text[1:]}", _SUM)
            case "if_else":
                condition, then, otherwise = (part.within(_OR) for part in parts)
                return _Phrase(f"{then} if {condition} else {otherwise}", _CHOICE)
            case "negation":
                return _Phrase(f"not {parts[0].within(_NOT)}", _NOT)
            case name if name in _INFIX:
                symbol, binding = _INFIX[name]
                left = parts[0].within(_ATOM if binding == _PRODUCT else binding)
                return _Phrase(f"{left} {symbol} {parts[1].within(binding + 1)}", binding)
        return _Phrase(f"{label}({', '.join(part.text for part in parts)})" if parts else label)

    return tree.fold(phrase).text


def parse_tree(text: str, catalogue: Mapping[str, Member], type_names: Sequence[str], where: str = "formula") -> Tree:
    """Read a formula. It may run over several lines and hold # comments."""
    if len(text) > _MAX_LENGTH:
        raise HyperheurError(f"{where}: the formula is over the limit of {_MAX_LENGTH:,} characters")
    if not any(line.partition("#")[0].strip() for line in text.split("\n")):
        raise HyperheurError(f"{where}: there is no formula")
    too_deep = HyperheurError(f"{where}: the tree is over the limit of {MAX_HEIGHT} levels or {MAX_NODES:,} nodes")
    try:
        with warnings.catch_warnings(action="ignore"):
            # Brackets let lines break anywhere; a second kind shows up a stray closing one.
            syntax = ast.parse(f"({text}\n)", mode="eval").body
            ast.parse(f"[{text}\n]", mode="eval")
        tree = Tree(_Reader(catalogue, type_names, where).read(syntax, NUMBER))
    except RecursionError, MemoryError:
        raise too_deep from None
    except (SyntaxError, ValueError) as error:
        cause = getattr(error, "msg", str(error))
        if "too many nested" in cause:
            raise too_deep from None
        line = min(getattr(error, "lineno", None) or 1, text.rstrip().count("\n") + 1)
        raise HyperheurError(f"{where}:{line}: not a formula: {cause}") from None
    if len(tree) > MAX_NODES or tree.height > MAX_HEIGHT:
        raise too_deep
    return tree


def _literal(syntax: ast.expr) -> float | None:
    match syntax:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return number
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand) if (inner := _literal(operand)) is not None:
            return -inner if isinstance(sign, ast.USub) else inner
    return None


class _Reader:
    def __init__(self, catalogue: Mapping[str, Member], type_names: Sequence[str], where: str) -> None:
        self._catalogue, self._type_names, self._where = catalogue, list(type_names), where

    def read(self, syntax: ast.expr, kind: Any) -> list[Any]:
        if kind is NUMBER and (nodes := self._read_arithmetic(syntax)):
            return nodes
        if kind is BOOL and (nodes := self._read_logic(syntax)):
            return nodes
        if kind is SPRITE_TYPE or kind in NAMES_OF_VALUES:
            return [self._read_name(syntax, kind)]
        if (number := _literal(syntax)) is not None:
            return [self._read_number(syntax, number, kind)]
        member, arguments = self._read_call(syntax, kind)
        if member.result is MEASURE and kind is NUMBER:
            return self._term(constant_node(WEIGHT, 1.0), syntax)
        if member.result is not kind:
            raise self._error(syntax, f"{member.name} gives a {member.result}, but a {kind} is needed here")
        return self._apply(member.name, *arguments)

    def _error(self, syntax: ast.expr, problem: str) -> HyperheurError:
        return HyperheurError(f"{self._where}:{syntax.lineno}: {problem}")

    def _apply(self, name: str, *arguments: ast.expr | list[Any]) -> list[Any]:
        member = self._catalogue[name]
        nodes = [member_node(member)]
        for argument, kind in zip(arguments, member.arguments, strict=True):
            nodes += argument if isinstance(argument, list) else self.read(argument, kind)
        return nodes

    def _term(self, weight: Any, measure: ast.expr) -> list[Any]:
        return self._apply("weighted", [weight], measure)

    def _is_measure(self, syntax: ast.expr) -> bool:
        name = syntax.func if isinstance(syntax, ast.Call) else syntax
        return isinstance(name, ast.Name) and name.id in self._catalogue and self._catalogue[name.id].result is MEASURE

    def _negated(self, syntax: ast.expr) -> list[Any]:
        nodes = self.read(syntax, NUMBER)
        if nodes[0].name in ("weighted", "constant"):
            return [nodes[0], constant_node(WEIGHT, -nodes[1].value + 0.0), *nodes[2:]]
        return self._apply("multiply", self._apply("constant", [constant_node(WEIGHT, -1.0)]), nodes)

    def _read_arithmetic(self, syntax: ast.expr) -> list[Any]:
        match syntax:
            case _ if _literal(syntax) is not None:
                return self._apply("constant", syntax)
            case ast.BinOp(left, ast.Mult(), right) if _literal(left) is not None and self._is_measure(right):
                return self._apply("weighted", left, right)
            case ast.BinOp(left, ast.Sub(), right):
                return self._apply("add", left, self._negated(right))
            case ast.BinOp(left, symbol, right) if type(symbol) in _BY_SYNTAX:
                return self._apply(_BY_SYNTAX[type(symbol)], left, right)
            case ast.UnaryOp(ast.USub(), operand):
                return self._negated(operand)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.read(operand, NUMBER)
            case ast.IfExp(condition, then, otherwise):
                return self._apply("if_else", condition, then, otherwise)
        return []

    def _read_logic(self, syntax: ast.expr) -> list[Any]:
        match syntax:
            case ast.Compare(left, [ast.Lt()], [right]) | ast.Compare(right, [ast.Gt()], [left]):
                return self._apply("less", left, right)
            case ast.Compare(right, [ast.LtE()], [left]) | ast.Compare(left, [ast.GtE()], [right]):
                return self._apply("negation", self._apply("less", left, right))
            case ast.UnaryOp(ast.Not(), operand):
                return self._apply("negation", operand)
            case ast.BoolOp(symbol, [first, *others]):
                nodes = self.read(first, BOOL)
                for other in others:
                    nodes = self._apply(_BY_SYNTAX[type(symbol)], nodes, other)
                return nodes
        return []

    def _read_name(self, syntax: ast.expr, kind: Any) -> Any:
        names = self._type_names if kind is SPRITE_TYPE else list(NAMES_OF_VALUES[kind])
        match syntax:
            case ast.Name(name) | ast.Constant(str(name)):
                if name not in names:
                    raise self._error(syntax, f"unknown {kind} {name[:100]!r}. {suggestion(name, names)}")
                return constant_node(kind, names.index(name))
        raise self._error(syntax, f"expected the name of a {kind}. {suggestion('', names)}")

    def _read_number(self, syntax: ast.expr, number: float, kind: Any) -> Any:
        if kind is WEIGHT:
            if abs(number) > LARGEST_VALUE:
                raise self._error(syntax, f"a number must be within plus and minus {LARGEST_VALUE:,.0f}")
            return constant_node(kind, float(number) + 0.0)
        if kind not in COUNTING_TYPES:
            raise self._error(syntax, f"a number stands where a {kind} is needed")
        if not (1 <= number <= MAX_COUNT and number == int(number)):
            raise self._error(syntax, f"a {kind} must be a whole number from 1 to {MAX_COUNT}")
        return constant_node(kind, int(number))

    def _read_call(self, syntax: ast.expr, kind: Any) -> tuple[Member, list[ast.expr]]:
        arguments: list[ast.expr]
        match syntax:
            case ast.Name(name):
                arguments = []
            case ast.Call(ast.Name(name), arguments, []):
                pass
            case _:
                raise self._error(syntax, f"expected a {kind}, not {ast.unparse(syntax)[:60]!r}")
        if name not in self._catalogue:
            advice = suggestion(name, self._catalogue)
            raise self._error(
                syntax,
                f"unknown template or operator {name[:100]!r}. {advice} Your own need --primitives with their set.",
            )
        member = self._catalogue[name]
        if len(arguments) != len(member.arguments):
            raise self._error(syntax, f"{name} is given {len(arguments)} arguments, but it is {member.signature}")
        return member, arguments
