"""How long users wait, and how much memory a game takes. It compiles from nothing, into a temporary cache.

python experiments/start_up.py
"""

import inspect
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

COMMAND = [sys.executable, "-m", "hyperheur"]
FORMULA = "{0}(coin) + {0}(crown) + {0}(hatch)"


def seconds_to_first_move(*options: str) -> float:
    started = time.perf_counter()
    with subprocess.Popen([*COMMAND, "play", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as game:
        next(line for line in game.stdout if line.startswith(b"tick 1 "))
        waited = time.perf_counter() - started
        game.terminate()
    return waited


def seconds_for_help() -> float:
    started = time.perf_counter()
    subprocess.run([*COMMAND, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def peak_megabytes(*options: str) -> float:
    """The resident memory of both processes, added up, so that what they share counts twice."""
    peak = 0
    with psutil.Popen([*COMMAND, "play", *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as game:
        while game.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [game, *game.children()]))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
    return peak / 1e6


def write_own_template() -> None:
    """A user's copy of the built-in distance_to."""
    from hyperheur.trees.registry import built_in_members

    source = inspect.getsource(built_in_members()["distance_to"].function).replace("distance_to", "own_distance_to")
    Path("own.py").write_text(f"import math\nfrom hyperheur.plugin import *\n{source}")
    Path("own.toml").write_text('extends = "default"\nplugins = ["own.py"]')


def lookahead_microseconds(template: str) -> float:
    import random

    import hyperheur
    from hyperheur.model.forward_model import ForwardModel
    from hyperheur.model.observation import Meter, Observation
    from hyperheur.search.lookahead import Lookahead, LookaheadSettings
    from hyperheur.trees.program import TreeEvaluator
    from hyperheur.trees.set_files import load_primitive_set
    from hyperheur.trees.text import parse_tree

    game, catalogue = hyperheur.load_game("vault"), load_primitive_set("own.toml").catalogue
    observation = Observation(game.start(), random.Random(1), Meter())
    model = ForwardModel(observation, 1)
    model.observe(observation)
    formula = " + ".join([FORMULA.format(template)] * 15)  # so that the template outweighs the engine
    evaluator = TreeEvaluator(catalogue, parse_tree(formula, catalogue, game.type_names))
    lookahead = Lookahead(model, evaluator, LookaheadSettings())
    started = time.thread_time()
    for _ in range(2000):
        lookahead.action_values(3)
    return (time.thread_time() - started) / 2000 * 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["HYPERHEUR_CACHE"] = str(Path(scratch, "cache"))
        print(f"first ever run, to its first move: {seconds_to_first_move():.1f} s")
        print(f"later runs, to the first move: {median(seconds_to_first_move() for _ in range(5)):.2f} s")
        print(f"--help: {median(seconds_for_help() for _ in range(9)):.2f} s")
        print(f"memory: {peak_megabytes('--seed', '1'):.0f} MB")
        write_own_template()
        print(f"first run with a user's template: {seconds_to_first_move('--primitives', 'own.toml'):.2f} s")
        for template in ("distance_to", "own_distance_to"):
            print(f"a lookahead on 45 terms of {template}: {lookahead_microseconds(template):.0f} µs")
        os.chdir(Path(scratch).parent)


if __name__ == "__main__":
    main()
