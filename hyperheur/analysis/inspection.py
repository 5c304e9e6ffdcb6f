"""The trees of a run or a file, and what can be said of them without playing."""

import ast
import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError
from hyperheur.files import read_text
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.records import GenerationRecord, PopulationRecord, TrialRecord, TypeRecord
from hyperheur.runs.replays import checked_episode
from hyperheur.runs.reuse import rebind
from hyperheur.runs.run import LASTING_FILE, RUN_FILE, Run, load_run
from hyperheur.runs.storage import read_record
from hyperheur.trees.registry import Member, built_in_members
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import Tree, is_constant
from hyperheur.vgdl.library import Location

NO_CATEGORY = ""  # of a sprite name that was typed without a game
LASTING = ("lasting", 1)  # the place of the tree that a run hands back


@dataclass(frozen=True)
class InspectedTree:
    """A tree, and what is known of it."""

    place: tuple[str, int]  # which champion, which rank, or LASTING
    tree: Tree
    fitness: float | None = None
    generation: int | None = None
    rounds: int = 0
    trials: tuple[TrialRecord, ...] = ()  # of the lasting tree


@dataclass(frozen=True)
class ChampionPeriod:
    """A champion's time in force, which may run on into later episodes."""

    champion: InspectedTree
    episode: int
    tick: int
    moves: int
    fixed_fitness: float | None  # if it was measured on the run's fixed cases


@dataclass(frozen=True)
class TemplateUse:
    name: str
    in_tree: int
    share_of_moves: float | None  # that were chosen by a tree that holds it
    share_of_population: float | None


@dataclass(frozen=True)
class Inspection:
    source: Path
    game_name: str
    types: list[TypeRecord]
    catalogue: Mapping[str, Member]
    population: list[InspectedTree]  # best first
    history: list[ChampionPeriod] = field(default_factory=list)
    run: Run | None = None
    game: Game | None = None  # that was named for a file
    lasting: InspectedTree | None = None  # whose fitness is on the fixed cases

    @cached_property
    def type_names(self) -> list[str]:
        return [sprite_type.name for sprite_type in self.types]

    @property
    def generations(self) -> list[GenerationRecord]:
        return self.run.generations if self.run else []

    def formula(self, tree: Tree) -> str:
        return format_tree(tree, self.type_names)

    def pick(self, champion: int | None = None, rank: int | None = None, episode: int | None = None) -> InspectedTree:
        """By default the tree that `play --heuristic` takes: a run's lasting tree, else its last champion.

        Of a file, it is the first tree.
        """
        if episode is not None and not self.run:
            raise HyperheurError(f"{self.source}: --episode is for a run folder")
        champions = [period.champion for period in self.history]
        if champion is not None:
            return self._numbered(champions, champion, "champion")
        if rank is not None:
            return self._numbered(self.population, rank, "rank")
        if not champions and not self.population and not self.lasting:
            advice = ". `hyperheur replay` shows its game." if self.run else ""
            raise HyperheurError(f"{self.source}: it holds no tree{advice}")
        if self.run and episode is not None:
            return self.in_force(episode, self.run.episodes[checked_episode(self.run, episode)].ticks)
        return self.lasting or (champions[-1] if champions else self.population[0])

    def _numbered(self, trees: list[InspectedTree], number: int, what: str) -> InspectedTree:
        if not 1 <= number <= len(trees):
            advice = f"give --{what} from 1 to {len(trees)}" if trees else f"it has no trees by {what}"
            raise HyperheurError(f"{self.source}: there is no {what} {number}; {advice}")
        return trees[number - 1]

    def in_force(self, episode: int, tick: int) -> InspectedTree:
        """The tree that chose the action at a tick."""
        begun = bisect_right(self.history, (episode, tick), key=lambda period: (period.episode, period.tick))
        return self.history[max(begun - 1, 0)].champion if self.history else self.pick()

    def longest_serving(self) -> tuple[InspectedTree, int] | None:
        """The tree that chose the most moves, as the first champion that it was, and its moves in all its periods."""
        if not self.run or not self.history:
            return None
        ((formula, moves),) = self.run.moves_by_formula().most_common(1)
        first = [record.formula for record in self.run.champions].index(formula)
        return self.history[first].champion, moves

    def obstacle(self, *trees: Tree) -> str:
        """Why the trees' values cannot be worked out, if they cannot."""
        used = {node.name for tree in trees for node in tree if not is_constant(node)}
        names = ", ".join(sorted(name for name in used if not self.catalogue[name].function))
        return f"Values need a user's code ({names}); name the set that holds it with --primitives." if names else ""

    def best_by_size(self) -> list[tuple[InspectedTree, bool]]:
        """The population's best tree of each size, and whether it beats all smaller ones."""
        rated = [(each.rounds, each.fitness, each) for each in self.population if each.fitness is not None]
        best: dict[int, tuple[int, InspectedTree]] = {}
        for place, (*_, inspected) in enumerate(sorted(rated, key=lambda row: (-row[0], -row[1], len(row[2].tree)))):
            best.setdefault(len(inspected.tree), (place, inspected))
        return [
            (inspected, all(place < other for smaller, (other, _) in best.items() if smaller < size))
            for size, (place, inspected) in sorted(best.items())
        ]

    def template_use(self, tree: Tree) -> list[TemplateUse]:
        """Most used first."""
        moves: Counter[str] = Counter()
        for period in self.history:
            moves.update(dict.fromkeys(self.templates_in(period.champion.tree), period.moves))
        holders = Counter(name for inspected in self.population for name in self.templates_in(inspected.tree))
        own, all_moves = self.templates_in(tree), sum(period.moves for period in self.history)
        return [
            TemplateUse(
                name,
                own[name],
                moves[name] / all_moves if all_moves else None,
                holders[name] / len(self.population) if len(self.population) > 1 else None,
            )
            for name in sorted({*own, *moves, *holders}, key=lambda n: (-moves[n], -holders[n], -own[n], n))
        ]

    def templates_in(self, tree: Tree) -> Counter[str]:
        names = (node.name for node in tree if not is_constant(node))
        return Counter(name for name in names if self.catalogue[name].role == "template")


def inspect(source: Location | Run, primitives: Location | None = None, game: Game | None = None) -> Inspection:
    """Open a run or its folder, a typed formula, a JSON export or a population. Only `primitives` can make code run.

    With a `game`, a file's trees are bound to it as `play` would bind them.
    """
    members = load_primitive_set(primitives).catalogue if primitives else {}
    if isinstance(source, Run):
        return _of_run(source, members)
    path = Path(source).expanduser()
    if path.is_dir():
        if game:
            raise HyperheurError(f"{path}: a run holds its own game, so --game is for files only")
        return _of_run(load_run(path), members)
    built_in = built_in_members()
    if path.suffix.lower() == ".json":
        stored = read_record(path, PopulationRecord)
        known = load_run(path.parent).catalogue if (path.parent / RUN_FILE).is_file() else built_in
        catalogue, game_name, types = known | members, stored.game, stored.types
        population = _population_of(stored, catalogue, str(path), game)
    else:
        text, catalogue, game_name = read_text(path), built_in | members, ""
        names = list(game.type_names) if game else _words(text)
        types = [TypeRecord(name=name, category=NO_CATEGORY) for name in names]
        population = [InspectedTree(("rank", 1), parse_tree(text, catalogue, names, str(path)))]
    if game:
        game_name, types = Path(game.sources[0].name).stem, describe_types(game)
    return Inspection(path, game_name, types, catalogue, population, game=game)


def _words(formula: str) -> list[str]:
    """Whatever could be a sprite's name. If the formula is malformed, its parser says why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(f"({formula}\n)", mode="eval")))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return []
    words = (node.id if isinstance(node, ast.Name) else getattr(node, "value", None) for node in nodes)
    return list(dict.fromkeys(word for word in words if isinstance(word, str)))


def _population_of(
    stored: PopulationRecord, catalogue: Mapping[str, Member], where: str, game: Game | None = None
) -> list[InspectedTree]:
    names = [sprite_type.name for sprite_type in stored.types]
    trees = [parse_tree(record.formula, catalogue, names, where) for record in stored.trees]
    trees = rebind(trees, stored.types, game, by_name=True) if game else trees
    return [
        InspectedTree(("rank", rank), tree, record.fitness, stored.generation, record.rounds)
        for rank, (tree, record) in enumerate(zip(trees, stored.trees, strict=True), 1)
    ]


def _of_run(run: Run, members: Mapping[str, Member]) -> Inspection:
    catalogue, where = {**run.catalogue, **members}, str(run.folder)
    fixed = {point.champion: point.fitness for point in run.lasting.curve} if run.lasting else {}
    history = []
    for number, (record, moves) in enumerate(zip(run.champions, run.moves_of_champions(), strict=True), 1):
        tree = parse_tree(record.formula, catalogue, run.type_names, where)
        champion = InspectedTree(("champion", number), tree, record.fitness, record.generation)
        history.append(ChampionPeriod(champion, record.episode, record.tick, moves, fixed.get(number)))
    population = _population_of(run.population, catalogue, where) if run.population else []
    lasting = None
    if run.lasting:
        tree = parse_tree(run.lasting.formula, catalogue, run.type_names, str(run.folder / LASTING_FILE))
        lasting = InspectedTree(LASTING, tree, run.lasting.fitness, trials=tuple(run.lasting.trials))
    return Inspection(run.folder, run.info.game, run.info.types, catalogue, population, history, run, lasting=lasting)
