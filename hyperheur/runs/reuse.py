"""Bringing saved or typed trees into a game."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError
from hyperheur.files import read_text
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.records import PopulationRecord, TypeRecord
from hyperheur.runs.run import RUN_FILE, load_run, newest_run
from hyperheur.runs.storage import read_record
from hyperheur.trees.gp_types import SPRITE_TYPE
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.text import parse_tree
from hyperheur.trees.tree import Tree, constant_node
from hyperheur.vgdl.description import WALL
from hyperheur.vgdl.library import Location


def load_trees(source: Location, game: Game, primitives: PrimitiveSet, whole_population: bool = False) -> list[Tree]:
    """From a formula file, a population file, or a run folder: its last champion or its population. Best first."""
    path = Path(source).expanduser()
    if path.is_dir():
        run = load_run(path if (path / RUN_FILE).exists() else newest_run(path) or path)
        if whole_population and run.population:
            formulas = [tree.formula for tree in run.population.trees]
        else:
            formulas = [champion.formula for champion in run.champions[-1:]]
        types = run.info.types
    elif path.suffix.lower() == ".json":
        stored = read_record(path, PopulationRecord)
        formulas, types = [tree.formula for tree in stored.trees], stored.types
    else:
        return [parse_tree(read_text(path), primitives.catalogue, game.type_names, str(path))]
    if not formulas:
        raise HyperheurError(f"{path}: it holds no tree")
    names = [sprite_type.name for sprite_type in types]
    return rebind([parse_tree(formula, primitives.catalogue, names, str(path)) for formula in formulas], types, game)


def rebind(trees: list[Tree], old_types: list[TypeRecord], game: Game) -> list[Tree]:
    """Point the trees' sprite types at another game's, by category. Names play no part, except to tell the same game.

    The types that the trees use most go to the first of their category that the new level shows.
    """
    new_types = describe_types(game)
    if old_types == new_types:
        return trees
    shown = set(game.start().sprites()["type"].tolist())
    usable = [n for n, kind in enumerate(game.description.types) if kind.sprite_class and not kind.values["hidden"]]
    candidates = _by_category(sorted(set(usable) - {WALL}, key=lambda n: (n not in shown, n)), new_types)
    others = [number for category, numbers in candidates.items() if category != "avatars" for number in numbers]

    uses = Counter(node.value for tree in trees for node in tree if node.ret is SPRITE_TYPE and node.value != WALL)
    bound = {WALL: WALL}
    for category, numbers in _by_category((number for number, _ in uses.most_common()), old_types).items():
        targets = candidates.get(category) or others or [WALL]
        bound |= {number: targets[place % len(targets)] for place, number in enumerate(numbers)}
    return [
        Tree(constant_node(SPRITE_TYPE, bound[node.value]) if node.ret is SPRITE_TYPE else node for node in tree)
        for tree in trees
    ]


def _by_category(numbers: Iterable[int], types: list[TypeRecord]) -> dict[str, list[int]]:
    grouped = defaultdict(list)
    for number in numbers:
        grouped[types[number].category].append(number)
    return grouped
