"""How long each command and each public Python call takes, on a usual input and on one ten times its size.

python experiments/interfaces.py GAMES > experiments/results/interfaces.csv
"""

import pickle
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import replace
from functools import partial
from pathlib import Path

import gymnasium
from benchmarking import benchmark_options, game_paths, lasting, saved, tiled, write_table

import hyperheur
import hyperheur.gym
from hyperheur.model.observation import Meter
from hyperheur.runs.storage import write_record
from hyperheur.studies.folder import store

TICKS, GAMES, RESULTS, GENERATIONS = 200, 20, 4000, 1
BUDGET, ALLOWANCE, SOLVING_CALLS = "200calls", 800, 100_000
Case = tuple[str, str | None, Callable[[], object] | None]  # its name, the command, and the same work in Python


def command_seconds(command: str) -> float:
    started = time.perf_counter()
    ended = subprocess.run([sys.executable, "-m", "hyperheur", *shlex.split(command)], capture_output=True, text=True)
    if ended.returncode:
        sys.exit(f"{command}: {ended.stderr}")
    return time.perf_counter() - started


def call_seconds(call: Callable[[], object]) -> float:
    """A quick call is repeated."""
    started, count = time.perf_counter(), 0
    while (spent := time.perf_counter() - started) < 0.05 or not count:
        call()
        count += 1
    return spent / count


def playing(game: str, agent: str) -> tuple[str, Callable[[], hyperheur.Run]]:
    settings = {"allowance": ALLOWANCE} if agent.startswith("gp") else {}
    options = "".join(f" --set {key}={value}" for key, value in settings.items())
    command = f"play {game} --agent {agent} --budget {BUDGET} --seed 1{options}"
    return command, partial(hyperheur.play, game, agent=agent, budget=BUDGET, seed=1, settings=settings)


def evolving(game: str, generations: int) -> tuple[str, Callable[[], hyperheur.Comparison]]:
    numbers = {"runs": 2, "generations": generations, "test_games": 1, "budget": BUDGET, "out": "out"}
    options = " ".join(f"--{key.replace('_', '-')} {value}" for key, value in numbers.items())
    return f"evolve {game} --primitives default {options}", partial(hyperheur.evolve, game, "default", **numbers)


def viewing(game: str) -> Iterator[Case]:
    run = playing(game, "gp")[1]()
    folder = run.folder.as_posix()
    yield "inspect, load_run", f"inspect {folder}", partial(hyperheur.load_run, folder)
    yield "inspect --tick", f"inspect {folder} --tick {run.episodes[0].ticks - 2}", None
    yield "inspect --html", f"inspect {folder} --html", None
    yield "replay, Run.states", f"replay {folder}", run.states
    yield "replay --gif", f"replay {folder} --gif out/run.gif", None


def by_cells(base: hyperheur.Game, scale: int) -> Iterator[Case]:
    name = saved(lasting(tiled(base) if scale > 1 else base, TICKS), f"cells{scale}")
    state, environment = hyperheur.load_game(name).start(1), gymnasium.make("hyperheur/VGDL-v0", game=name)
    seen = hyperheur.Observation(state, random.Random(1), Meter())
    tree = hyperheur.load_heuristic("10 * score - minimum(paths_to_portals) - danger", state.game)

    def gym_episode() -> None:
        environment.reset(seed=1)
        for _ in range(TICKS):
            environment.step(0)

    gym_episode()  # so that it does not compile while it is timed
    yield "check, load_game", f"check {name}", partial(hyperheur.load_game, name)
    yield "check --export", f"check {name} --export out/levels.png", None
    yield "solve", f"solve {name} --calls {SOLVING_CALLS}", lambda: list(hyperheur.solve(name, calls=SOLVING_CALLS))
    yield "bench engine", f"bench engine {name}", None
    yield "Game.start", None, state.game.start
    yield "State.copy and advance", None, lambda: state.copy().advance(hyperheur.Action.UP)
    yield "State.sprites", None, state.sprites
    yield "State.avatar and actions", None, lambda: (state.avatar, state.actions)
    yield "Observation.copy and advance", None, lambda: seen.copy().advance(hyperheur.Action.UP)
    yield "Observation.sprites", None, seen.sprites
    yield "Observation.grid", None, seen.grid
    yield "a tree, called from Python", None, partial(tree, seen)
    yield "pickling a State", None, lambda: pickle.loads(pickle.dumps(state))
    yield "an episode in Gymnasium", None, gym_episode
    for agent in ("gp", "gp-search", "rhea"):
        yield f"play, {agent}", *playing(name, agent)
    yield "evolve", *evolving(name, GENERATIONS)
    yield from viewing(name)


def by_ticks(base: hyperheur.Game, scale: int) -> Iterator[Case]:
    name = saved(lasting(base, TICKS * scale), f"ticks{scale}")
    yield "play, rhea", *playing(name, "rhea")
    yield from viewing(name)


def by_generations(base: hyperheur.Game, scale: int) -> Iterator[Case]:
    command, call = evolving(saved(lasting(base, TICKS), "evolved"), GENERATIONS * scale)
    yield "evolve", command, call
    comparison = call()
    yield "save_figure", None, partial(hyperheur.save_figure, replace(comparison, folder=Path()))


def by_games(base: hyperheur.Game, scale: int) -> Iterator[Case]:
    folder = Path(f"library{scale}")
    folder.mkdir()
    names = [saved(lasting(base, TICKS // 4), f"{folder}/game{number}") for number in range(GAMES * scale)]
    Path("plan.toml").write_text(f'games = {names}\nagents = ["rhea"]\nruns = 1\nbudget = "100calls"')
    yield "list games", f"list games --games {folder}", None
    yield "experiment", "experiment plan.toml --out out", partial(hyperheur.run_experiment, "plan.toml", "out")


def by_results(base: hyperheur.Game, scale: int) -> Iterator[Case]:
    """One run of each agent on 20 games, copied to as many runs as are needed."""
    names = [saved(lasting(base, TICKS), f"reported{number}") for number in range(GAMES)]
    agents = ["rhea", "mcts", "one-step", "random"]
    Path("plan.toml").write_text(f'games = {names}\nagents = {agents}\nbudget = "20calls"')
    played = hyperheur.run_experiment("plan.toml", f"results{scale}", runs=1)
    folder, runs = played.folder, RESULTS * scale // len(played)
    store(folder, [replace(result, run=run) for run in range(2, runs + 1) for result in played])
    write_record(folder / "experiment.json", played.experiment.model_copy(update={"runs": runs}))
    yield "load_results", None, partial(hyperheur.load_results, folder)
    yield "report", f"report {folder}", partial(hyperheur.report, folder)
    yield "report --html", f"report {folder} --html", None


def without_input(base: hyperheur.Game, scale: int) -> Iterator[Case]:
    for command in ("--help", "list agents", "list templates", "list primitives") if scale == 1 else ():
        yield command, command, None


SIZES = {
    "cells": by_cells,
    "ticks": by_ticks,
    "generations": by_generations,
    "games": by_games,
    "results": by_results,
    "nothing": without_input,
}


def timed(base: hyperheur.Game, size: str) -> list[dict]:
    """Seconds, by interface and scale."""
    rows: dict[str, dict] = {}
    for scale in (1, 10):
        for name, command, call in SIZES[size](base, scale):
            row = rows.setdefault(name, {"larger_in": size, "case": name})
            for interface, work, timer in (("cli", command, command_seconds), ("python", call, call_seconds)):
                shutil.rmtree("out", ignore_errors=True)  # or evolve and experiment would only resume
                row[f"{interface}_x{scale}"] = f"{timer(work):.3g}" if work else ""
            print(*row.values(), file=sys.stderr)
    return list(rows.values())


def main() -> None:
    parser = benchmark_options(__doc__, ["dungeon"])
    parser.add_argument("--only", nargs="+", choices=SIZES, default=list(SIZES), help="what is made ten times larger")
    options, rows = parser.parse_args(), []
    for path in game_paths(options.games, options.sets):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            base = hyperheur.load_game(path)
            for agent in ("gp-search", "rhea"):  # so that nothing compiles while it is timed
                playing(saved(lasting(base, 2), "warm-up"), agent)[1]()
            rows += [{"game": path.stem} | row for size in options.only for row in timed(base, size)]
    write_table(rows)


if __name__ == "__main__":
    main()
