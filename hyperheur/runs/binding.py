"""Choosing which sprite types of a new game stand for those of the game that trees came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError, suggestion
from hyperheur.model.visibility import hidden_types
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.records import TypeRecord
from hyperheur.trees.gp_types import SPRITE_TYPE
from hyperheur.trees.tree import Tree, constant_node
from hyperheur.vgdl.description import WALL

_Match = Callable[[TypeRecord, TypeRecord], bool]


def used_types(trees: Iterable[Tree]) -> list[int]:
    """The most used first."""
    uses = Counter(node.value for tree in trees for node in tree if node.ret is SPRITE_TYPE)
    return [number for number, _ in uses.most_common()]


def with_types(tree: Tree, binding: Mapping[int, int]) -> Tree:
    return Tree(constant_node(SPRITE_TYPE, binding[node.value]) if node.ret is SPRITE_TYPE else node for node in tree)


def check_overrides(overrides: Mapping[str, str], old_names: Sequence[str], game: Game) -> None:
    """`old_names` are those of the types that the trees use."""
    new_names = [game.type_names[number] for number in (WALL, *_targets(game))]
    for old, new in overrides.items():
        if old not in old_names:
            advice = suggestion(old, old_names) or "They use none."
            raise HyperheurError(f"cannot bind {old!r}: the trees use no sprite type of that name. {advice}")
        if new not in new_names:
            advice = suggestion(new, new_names)
            raise HyperheurError(f"cannot bind {old!r} to {new!r}: the game shows no sprites of that type. {advice}")


def choose_binding(
    used: Sequence[int], old_types: Sequence[TypeRecord], game: Game, by_name: bool, overrides: Mapping[str, str]
) -> dict[int, int]:
    """A new type number for each old one in `used`, where the earlier ones choose first."""
    new_types = describe_types(game)
    bound = {n: game.type_names.index(overrides[old_types[n].name]) for n in used if old_types[n].name in overrides}
    if list(old_types[: len(new_types)]) == new_types:
        return {number: bound.get(number, number) for number in used}
    bound.setdefault(WALL, WALL)
    targets = _targets(game)

    def matching(number: int, matches: _Match) -> list[int]:
        return [target for target in targets if matches(old_types[number], new_types[target])]

    for matches in (_same_name,) * by_name + (_same_category, _same_side):
        for number in used:
            if number not in bound and (free := [n for n in matching(number, matches) if n not in bound.values()]):
                bound[number] = free[0]
    for number in used:
        if number not in bound:
            taken = matching(number, _same_category) or matching(number, _same_side) or [WALL]
            bound[number] = min(taken, key=list(bound.values()).count)
    return {number: bound[number] for number in used}


def _targets(game: Game) -> list[int]:
    """The types other than the wall that an agent can see; first those that the level starts with."""
    shown, hidden = set(game.start().sprites()["type"].tolist()), hidden_types(game)
    usable = [n for n, kind in enumerate(game.description.types) if kind.sprite_class and not hidden[n] and n != WALL]
    return sorted(usable, key=lambda number: number not in shown)


def _same_side(old: TypeRecord, new: TypeRecord) -> bool:
    """A form of the avatar never stands for anything else, nor anything else for it."""
    return (old.category == "avatars") == (new.category == "avatars")


def _same_category(old: TypeRecord, new: TypeRecord) -> bool:
    return old.category == new.category


def _same_name(old: TypeRecord, new: TypeRecord) -> bool:
    """Names are unique in a game, so a namesake of another category competes with none of the same."""
    return old.name == new.name and _same_side(old, new)
