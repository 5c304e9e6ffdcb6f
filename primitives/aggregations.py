"""Operators that reduce a list to a measure. An empty list gives 0."""

from hyperheur.plugin import Numbers, kernel, operator


@kernel
def _first(values: Numbers) -> float:
    return float(values.items[0]) if values.count else 0.0


@operator
def minimum(values: Numbers) -> float:
    """The least of a list."""
    result = _first(values)
    for index in range(1, values.count):
        result = min(result, values.items[index])
    return result


@operator
def maximum(values: Numbers) -> float:
    """The greatest of a list."""
    result = _first(values)
    for index in range(1, values.count):
        result = max(result, values.items[index])
    return result


@operator
def total(values: Numbers) -> float:
    """The sum of a list."""
    result = 0.0
    for index in range(values.count):
        result += values.items[index]
    return result


@operator
def mean(values: Numbers) -> float:
    """The mean of a list."""
    return total(values) / int(max(values.count, 1))


@operator
def product(values: Numbers) -> float:
    """The product of a list."""
    result = _first(values)
    for index in range(1, values.count):
        result *= values.items[index]
    return result


@operator
def quotient(values: Numbers) -> float:
    """The first of a list divided by each of the others in turn; zeros are skipped."""
    result = _first(values)
    for index in range(1, values.count):
        if values.items[index] != 0:
            result /= values.items[index]
    return result
