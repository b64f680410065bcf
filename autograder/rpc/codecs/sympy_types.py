"""SymPy's expressions and matrices. Decoding parses no text, because SymPy parses with `eval`."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING, Any, Literal

from autograder.rpc.codecs.base import EncodedObject, EncodedValue

if TYPE_CHECKING:
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

NODE_COST = 50  # decoding time, in plain values
MAX_FLOAT_BITS = 100_000
# A check may `lambdify` an expression, which executes its names as code. So no name may call a dangerous function.
SAFE_NAME = re.compile(r"[\w\\{}^]{0,200}")
SAFE_FUNCTION_NAME = re.compile(r"\w(_?\w)?|(phi|psi|rho|tau|eta|theta|omega|alpha|sigma)\d?")
NodeType = Literal["class", "singleton", "rational", "float", "symbol", "function", "matrix"]


class EncodedSymPy(EncodedObject):
    """One node of an expression tree. The meaning of `name` and `parts` depends on `node_type`."""

    library_types = ("sympy:Basic", "sympy:MatrixBase")
    node_type: NodeType
    name: str
    parts: list[EncodedValue]

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        description = _describe_node(value)
        if description is None or not _is_safe_name(*description[:2]):
            return codec.encode_opaque(value)
        node_type, name, parts = description
        encoded = cls(node_type, name, [*map(codec.encode_value, parts)])
        is_tree = node_type in ("class", "function", "matrix")
        is_complete = not is_tree or all(isinstance(part, cls | int) for part in encoded.parts)
        return encoded if is_complete else codec.encode_opaque(value)

    def decode(self, codec: ValueCodec) -> Any:
        codec.charge_budget(NODE_COST)
        if not _is_safe_name(self.node_type, self.name):
            raise ValueError(f"invalid SymPy name {self.name[:80]!r}")
        return self._build_node(codec.decode_values(self.parts), codec)

    def _build_node(self, parts: list[Any], codec: ValueCodec) -> Any:
        import sympy

        match self.node_type, parts:
            case "singleton", [] if isinstance(constant := getattr(sympy.S, self.name), sympy.Basic):
                return constant
            case "rational", [int(numerator), int(denominator)]:
                codec.charge_budget(numerator.bit_length() * denominator.bit_length() // 10**6)
                return sympy.Rational(numerator, denominator)
            case "float", [int(mantissa), int(exponent), int(bits)] if max(abs(exponent), bits) < MAX_FLOAT_BITS:
                return sympy.Float(mantissa * sympy.Integer(2) ** exponent, precision=bits)
            case "symbol", [dict(assumptions)] if all(type(each) is bool for each in assumptions.values()):
                return sympy.Symbol(self.name, **assumptions)
            case "matrix", [int(row_count), int(column_count), *entries] if _are_expressions(entries):
                codec.charge_budget(abs(row_count) + abs(column_count))
                return _get_class(self.name, sympy.MatrixBase)(row_count, column_count, entries)
            case "function" | "class", arguments if _are_expressions(arguments):
                is_function = self.node_type == "function"
                constructor = sympy.Function(self.name) if is_function else _get_class(self.name, sympy.Basic)
                # Evaluation could compute a power with a billion digits.
                return _build_unevaluated(constructor, arguments)
        raise ValueError(f"invalid SymPy node of type {self.node_type}")

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        import sympy

        formatter.imports.add("import sympy")
        has_assumptions = any(symbol != sympy.Symbol(str(symbol)) for symbol in value.free_symbols)
        return f"sympy.S({(sympy.srepr if has_assumptions else str)(value)!r})"

    @classmethod
    def is_comparable(cls, actual: Any, expected: Any) -> bool:
        return cls.accepts(type(actual)) or type(actual) in (int, float)


def _describe_node(value: Any) -> tuple[NodeType, str, list[Any]] | None:
    """Return None for an object that its class and `args` do not determine."""
    sympy, name = sys.modules["sympy"], type(value).__name__
    if isinstance(value, sympy.MatrixBase):
        return "matrix", name, [int(value.rows), int(value.cols), *value.flat()]
    if isinstance(value, sympy.Rational):
        return "rational", "", [value.p, value.q]
    if isinstance(value, sympy.Float):
        sign, mantissa, exponent, _ = value._mpf_
        return "float", "", [int(-mantissa if sign else mantissa), int(exponent), value._prec]
    if type(value) is sympy.Symbol:
        return "symbol", value.name, [value.assumptions0]
    if isinstance(value, sympy.core.function.AppliedUndef):
        return "function", name, [*value.args]
    if isinstance(type(value), sympy.core.singleton.Singleton):
        return "singleton", name, []
    return ("class", name, [*value.args]) if _can_rebuild(value) else None


def _is_safe_name(node_type: NodeType, name: str) -> bool:
    return bool((SAFE_FUNCTION_NAME if node_type == "function" else SAFE_NAME).fullmatch(name))


def _can_rebuild(value: Any) -> bool:
    try:
        return _find_class(type(value).__name__) is type(value) and _build_unevaluated(type(value), value.args) == value
    except Exception:  # the class takes other arguments than it stores
        return False


def _are_expressions(values: list[Any]) -> bool:
    return all(isinstance(value, sys.modules["sympy"].Basic) for value in values)


def _find_class(name: str) -> Any:
    sympy = sys.modules["sympy"]
    return vars(sympy).get(name) or vars(sympy.functions.elementary.piecewise).get(name)


def _get_class(name: str, base: type) -> Any:
    candidate = _find_class(name)
    if not (isinstance(candidate, type) and issubclass(candidate, base)):
        raise ValueError(f"sympy has no subclass of {base.__name__} named {name!r}")
    return candidate


def _build_unevaluated(constructor: Any, arguments: list[Any]) -> Any:
    sympy = sys.modules["sympy"]
    if issubclass(constructor, sympy.Atom):
        raise ValueError(f"{constructor.__name__} takes no expressions")
    # These classes normalize their arguments on construction, which needs evaluation, and compute no value.
    with sympy.evaluate(issubclass(constructor, sympy.Integral | sympy.Sum | sympy.Product | sympy.Set)):
        return constructor(*arguments)
