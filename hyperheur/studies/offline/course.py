"""Choosing the states that trees evolve on, and the levels and seeds that champions are tested on."""

import itertools
import math
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from hyperheur.agents.agent import derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import agent_settings
from hyperheur.agents.gp import Controller
from hyperheur.agents.searching import GPAgent
from hyperheur.engine.game import Game, load_game
from hyperheur.errors import HyperheurError
from hyperheur.evolution.settings import GPSettings
from hyperheur.files import read_text
from hyperheur.runs.arguments import warn_of_mistakes
from hyperheur.runs.referee import Referee
from hyperheur.runs.run import GAME_FILE, RUN_FILE, level_file, load_run
from hyperheur.studies.offline.records import Course, Level, Walk
from hyperheur.studies.workers import Failed, Finished, Report, run_tasks
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import parse_tree
from hyperheur.vgdl.library import Location, find_game, find_level, games_folder, level_label, level_numbers
from hyperheur.vgdl.source import Source

Levels = Sequence[int | Location]

# It takes what pays and goes where it has not been, so it sees much of a level whatever the game.
_SCOUT = "10 * score - 1 * visits"
_SCOUT_BUDGET = Budget(300, "calls")
_WALKS_PER_LEVEL = 3


def plan_course(
    source: Location,
    levels: Levels,
    test_levels: Levels,
    test_games: int,
    seed: int,
    games: Location | None,
    workers: int,
) -> Course:
    """Unless they are named, the test levels are those of the game's levels that are not trained on."""
    games_folder(games)
    if _is_run(source, games):
        if levels:
            raise HyperheurError("a run brings its own levels; --level goes with a game")
        run = load_run(source)
        name, rules = run.info.game, read_text(run.folder / GAME_FILE)
        walks = [
            Walk(
                level=Level(label=episode.level, text=read_text(run.folder / level_file(number))),
                seed=episode.seed,
                actions=episode.actions,
            )
            for number, episode in enumerate(run.episodes)
        ]
        if not walks:
            raise HyperheurError(f"{run.folder}: the run has no move to learn from")
        warn_of_mistakes(map(run.game, range(len(walks))))
        path = _original(name, rules, games)
        if not path and any(isinstance(level_label(level), int) for level in test_levels):
            raise HyperheurError(f"the run's {name!r} is not found as it was played; pass --games, or level files")
        tests = _read_levels(path or run.folder / GAME_FILE, rules, test_levels)
    else:
        path = find_game(source, games)
        name, rules = path.stem, read_text(path)
        tests = _read_levels(path, rules, test_levels)
        training = _read_levels(path, rules, levels) or _default_training(path, rules, tests)
        walks = _scout(rules, training, seed, workers)

    trained = list(dict.fromkeys(walk.level for walk in walks))
    tests = tests or (unseen(_numbered_levels(path, rules), trained) if path else []) or trained
    drawn = (derived_seed(seed, f"test {number}") % 2**31 for number in itertools.count())
    walked = {walk.seed for walk in walks}
    seeds = tuple(itertools.islice((each for each in drawn if each not in walked), test_games))
    return Course(game=name, game_text=rules, walks=tuple(walks), test_levels=tuple(tests), test_seeds=seeds)


def unseen(levels: Sequence[Level], seen: Sequence[Level]) -> list[Level]:
    """A copy of a level under another name is the same level."""
    layouts = {_layout(level) for level in seen}
    return [level for level in levels if _layout(level) not in layouts]


def game_on(rules: str, level: Level) -> Game:
    return Game(Source("game", rules), Source(f"level {level.label}", level.text))


def play_frozen(
    game: Game, seed: int, formula: str, settings: GPSettings, primitives: PrimitiveSet, budget: Budget
) -> Referee:
    """The game that `play --heuristic` gives with the same seed, played to its end."""
    tree = parse_tree(formula, primitives.catalogue, game.type_names)
    frozen = settings.model_copy(update={"generations": 0})
    agent = GPAgent(Controller, frozen, frozen, primitives, budget, derived_seed(seed, "agent"), [tree])
    with closing(agent):
        agent.prepare()
        referee = Referee(game, seed, agent, budget)
        for _ in referee.play():
            pass
    return referee


def _layout(level: Level) -> tuple[str, ...]:
    return tuple(row.strip() for row in level.text.strip().split("\n"))


def _is_run(source: Location, games: Location | None) -> bool:
    """A stray folder does not hide the game of the same name."""
    if not Path(source).is_dir():
        return False
    with suppress(HyperheurError):
        return (Path(source) / RUN_FILE).exists() or not find_game(source, games)
    return True


def _original(name: str, rules: str, games: Location | None) -> Path | None:
    """The file that a run's game came from, beside which its other levels lie."""
    with suppress(HyperheurError):
        path = find_game(f"{name}.txt", games)
        return path if read_text(path) == rules else None
    return None


def _read_levels(path: Path, rules: str, labels: Levels) -> list[Level]:
    levels = []
    for label in dict.fromkeys(map(level_label, labels)):
        file = find_level(path, label)
        game = Game(Source(str(path), rules), Source(str(file), read_text(file)))  # A fault is refused before any work.
        warn_of_mistakes([game])
        levels.append(Level(label=label, text=game.sources[1].text))
    return levels


def _numbered_levels(path: Path, rules: str) -> list[Level]:
    return _read_levels(path, rules, level_numbers(path))


def _default_training(path: Path, rules: str, tests: list[Level]) -> list[Level]:
    levels = _numbered_levels(path, rules)
    if not levels:
        load_game(path)  # It says what is missing.
    if tests:
        return unseen(levels, tests) or levels
    return levels[: max(len(levels) - math.ceil(len(levels) / 3), 1)]


def _scout(rules: str, levels: list[Level], seed: int, workers: int) -> list[Walk]:
    planned = [
        Walk(level=level, seed=derived_seed(seed, f"walk {place} {number}") % 2**31, actions="")
        for place, level in enumerate(levels)
        for number in range(_WALKS_PER_LEVEL)
    ]
    walked = {}
    with closing(run_tasks(partial(_walk, rules), planned, workers)) as events:
        for event in events:
            if isinstance(event, Failed):
                raise HyperheurError(f"level {event.task.level.label}: {event.cause}")
            if isinstance(event, Finished):
                walked[event.task] = event.result
    return [walk.model_copy(update={"actions": walked[walk]}) for walk in planned]


def _walk(rules: str, walk: Walk, report: Report) -> str:
    settings = agent_settings("gp", {})
    game, primitives = game_on(rules, walk.level), load_primitive_set(settings.primitives)
    return play_frozen(game, walk.seed, _SCOUT, settings, primitives, _SCOUT_BUDGET).letters
