"""A primitive set and a formula that between them use every built-in template and operator."""

import json

from hyperheur.trees.gp_types import CONSTANT_TYPES, NAMES_OF_VALUES, NUMBER, SPRITE_TYPE
from hyperheur.trees.registry import built_in_members


def write_set(path):
    path.write_text(f"members = {json.dumps(list(built_in_members()))}")
    return path


def formula(generator, type_names):
    """A sum with one term for each member. Constants, and the members that join it to the sum, are drawn at random."""
    members = list(built_in_members().values())

    def call(member, depth, given=None):
        """`given` is the type and the text of one argument."""
        parts = [expression(kind, depth + 1) for kind in member.arguments]
        if given:
            parts[member.arguments.index(given[0])] = given[1]
        return f"{member.name}({', '.join(parts)})" if parts else member.name

    def expression(kind, depth):
        if kind in CONSTANT_TYPES:
            return generator.choice(type_names if kind is SPRITE_TYPE else NAMES_OF_VALUES.get(kind, "123"))
        options = [member for member in members if member.result is kind]
        leaves = [member for member in options if set(member.arguments) <= set(CONSTANT_TYPES)]
        return call(generator.choice(leaves if leaves and depth > 1 else options), depth)

    def term(member):
        kind, text = member.result, call(member, 0)
        while kind is not NUMBER:
            parent = generator.choice([each for each in members if kind in each.arguments and each.result is not kind])
            kind, text = parent.result, call(parent, 1, (kind, text))
        return text

    def total(terms):
        half = len(terms) // 2  # A chain would pass the limit on a tree's height.
        return f"({total(terms[:half])} + {total(terms[half:])})" if half else terms[0]

    return total([term(member) for member in members])
