"""Operators on numbers and truth values. Every node's value is then held within plus and minus 1e9."""

from hyperheur.plugin import Measure, Weight, operator


@operator
def weighted(weight: Weight, measure: Measure) -> float:
    """A measure times a weight, written 2 * score."""
    return weight * measure


@operator
def constant(value: Weight) -> float:
    """A plain number."""
    return value


@operator
def add(a: float, b: float) -> float:
    """a + b"""
    return a + b


@operator
def multiply(a: float, b: float) -> float:
    """a * b"""
    return a * b


@operator
def divide(a: float, b: float) -> float:
    """a / b, or 1 if b is 0."""
    return a / b if b != 0 else 1.0


@operator
def smaller(a: float, b: float) -> float:
    """The smaller of two numbers."""
    return min(a, b)


@operator
def larger(a: float, b: float) -> float:
    """The larger of two numbers."""
    return max(a, b)


@operator
def if_else(condition: bool, then: float, otherwise: float) -> float:
    """then if condition else otherwise"""
    return then if condition else otherwise


@operator
def first_while(condition: bool, first: float, then: float) -> float:
    """Two goals in order: first while the condition holds, and after that then, plus 1000 for having got there."""
    return first if condition else then + 1000


@operator
def less(a: float, b: float) -> bool:
    """a < b"""
    return a < b


@operator
def both(a: bool, b: bool) -> bool:
    """a and b"""
    return a and b


@operator
def either(a: bool, b: bool) -> bool:
    """a or b"""
    return a or b


@operator
def negation(a: bool) -> bool:
    """not a"""
    return not a
