"""Bringing saved or typed trees into a game."""

import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError
from hyperheur.files import read_text
from hyperheur.runs.binding import check_overrides, choose_binding, used_types, with_types
from hyperheur.runs.heuristic import Heuristic
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.records import PopulationRecord, TypeRecord
from hyperheur.runs.run import RUN_FILE, Run, load_run, newest_run
from hyperheur.runs.storage import read_record
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.set_files import load_primitive_set, shipped_sets
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.library import Location

TreeSource = Location | Run | Heuristic  # A string is a formula, unless a file or folder has that name.

_LIKE_A_PATH = re.compile(r"[^\n]*\.[A-Za-z]\w*|[^\n(*+]*[/\\][^\n(*+]*")
_ONE_WORD = re.compile(r"[\w.~-]+")


@dataclass(frozen=True)
class _Found:
    """Trees in the sprite types of the game that they came from."""

    trees: list[Tree]
    types: list[TypeRecord]


def load_heuristic(
    source: TreeSource, game: Game, primitives: Location | None = None, *, bind: Mapping[str, str] | None = None
) -> Heuristic:
    """A formula, a file's first tree or a run's lasting tree, as a function of this game's states.

    `primitives` is needed only for a user's own templates. `bind` maps the tree's sprite types to the game's, by name.
    """
    if not isinstance(game, Game):
        raise HyperheurError(f"load_heuristic needs a Game, from hyperheur.load_game, not {game!r}")
    primitives = primitives or (source.primitives if isinstance(source, Heuristic) else "default")
    (tree,), binding = move_trees(source, None, game, load_primitive_set(primitives), bind)
    return Heuristic(format_tree(tree, game.type_names), describe_types(game), primitives, binding)


def move_trees(
    heuristic: TreeSource | None,
    population: TreeSource | None,
    game: Game,
    primitives: PrimitiveSet,
    bind: Mapping[str, str] | None = None,
    tell: Callable[[str], None] = lambda line: print(line, file=sys.stderr),
) -> tuple[list[Tree], dict[str, str]]:
    """The heuristic, then the population; and how their sprite types were rebound, which `tell` is given in words."""
    bind = bind or {}
    if not isinstance(bind, Mapping) or not all(isinstance(name, str) for pair in bind.items() for name in pair):
        raise HyperheurError('bind takes names of sprite types, as in {"goal": "crown"}')
    found = []
    if heuristic is not None:
        best = _find(heuristic, game, primitives, False, list(bind))
        found.append(_Found(best.trees[:1], best.types))
    if population is not None:
        found.append(_find(population, game, primitives, True, list(bind)))
    check_overrides(bind, [each.types[number].name for each in found for number in used_types(each.trees)], game)
    trees: list[Tree] = []
    all_names: dict[str, str] = {}
    for each in found:
        binding = choose_binding(used_types(each.trees), each.types, game, True, bind)
        trees += [with_types(tree, binding) for tree in each.trees]
        names = {each.types[old].name: game.type_names[new] for old, new in binding.items()}
        if names and (bind or each.types != describe_types(game)):
            pairs = ", ".join(f"{_shown(old)} -> {_shown(new)}" for old, new in names.items())
            tell(f"sprite types rebound: {pairs}")
            all_names |= names
    return trees, all_names


def implied_settings(heuristic: object, is_frozen: bool) -> dict[str, Any]:
    """The GP settings that go with a given tree, unless the user sets others."""
    implied: dict[str, Any] = {"generations": 0} if heuristic and is_frozen else {}
    if isinstance(heuristic, Heuristic) and heuristic.primitives not in shipped_sets():
        implied["primitives"] = heuristic.primitives
    return implied


def rebind(trees: list[Tree], old_types: list[TypeRecord], game: Game, by_name: bool = False) -> list[Tree]:
    """Point the trees' sprite types at another game's.

    Agents may not know names, so `by_name` is only for trees that the user hands over.
    """
    if old_types == describe_types(game):
        return trees
    binding = choose_binding(used_types(trees), old_types, game, by_name, {})
    return [with_types(tree, binding) for tree in trees]


def is_on_disk(text: str) -> bool:
    """Whether a file or folder has this name, which makes it no formula."""
    try:
        return bool(text) and Path(text).expanduser().exists()
    except OSError, RuntimeError:  # It is too long for a name, or starts with ~ and no user.
        return False


def _find(
    source: TreeSource, game: Game, primitives: PrimitiveSet, whole_population: bool, foreign: Sequence[str] = ()
) -> _Found:
    """A typed formula may use the `foreign` names of sprite types besides the game's."""

    catalogue = dict(primitives.catalogue)

    def parsed(formulas: Sequence[str], types: list[TypeRecord], where: object) -> _Found:
        if not formulas:
            raise HyperheurError(f"{where}: it holds no tree")
        names = [sprite_type.name for sprite_type in types]
        return _Found([parse_tree(formula, catalogue, names, str(where)) for formula in formulas], types)

    if isinstance(source, Heuristic):
        return parsed([str(source)], source.types, "the tree")
    if isinstance(source, Run):
        # A built-in member must not stand in for a user's of the same name.
        own = {name for name, member in source.catalogue.items() if not member.is_built_in}
        catalogue = {name: member for name, member in catalogue.items() if not (name in own and member.is_built_in)}
        population = source.population.trees if whole_population and source.population else []
        handed_back = [source.formula] if source.formula and (source.lasting or not population) else []
        return parsed(handed_back + [each.formula for each in population], source.info.types, source.folder)
    if not isinstance(source, str | os.PathLike):
        raise HyperheurError(f"a tree comes from a formula, a path, a Run or load_heuristic, not from {source!r}")

    types = describe_types(game) + [TypeRecord(name=n, category="") for n in foreign if n not in game.type_names]
    if isinstance(source, str) and not is_on_disk(source):
        try:
            return parsed([source], types, "formula")
        except HyperheurError as error:
            raise _neither_formula_nor_file(source, error) from None
    path = Path(source).expanduser()
    if path.is_dir():
        run = load_run(path if (path / RUN_FILE).exists() else newest_run(path) or path)
        return _find(run, game, primitives, whole_population)
    if path.suffix.lower() == ".json":
        stored = read_record(path, PopulationRecord)
        return parsed([tree.formula for tree in stored.trees], stored.types, path)
    return parsed([read_text(path)], types, path)


def _neither_formula_nor_file(text: str, as_formula: HyperheurError) -> HyperheurError:
    if len(text) < 1000 and _LIKE_A_PATH.fullmatch(text) and " / " not in text:
        return HyperheurError(f"{text}: cannot be read: there is no such file or folder")
    if _ONE_WORD.fullmatch(text):
        return HyperheurError(f"no file or folder is called {text!r}, and it is no valid {as_formula}")
    return as_formula


def _shown(name: str) -> str:
    """A stored name may hold control characters."""
    return name if name.isprintable() else repr(name)
