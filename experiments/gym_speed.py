"""Steps a second through `gymnasium.make`, with random actions. Resets are not timed.

python experiments/gym_speed.py GAMES --sets core
"""

import random
import sys
import time
from pathlib import Path
from statistics import median

import gymnasium
from benchmarking import benchmark_options, game_paths, write_table

import hyperheur.gym  # noqa: F401 (It registers the environment.)

SEED, STEPS = 1, 5000


def measure(path: Path) -> dict[str, object]:
    environment = gymnasium.make("hyperheur/VGDL-v0", game=path)
    actions = random.Random(SEED).choices(range(environment.action_space.n), k=STEPS)
    environment.reset(seed=SEED)
    environment.step(0)  # Gymnasium checks the first step.
    seconds = -time.perf_counter()
    for action in actions:
        _, _, terminated, truncated, _ = environment.step(action)
        if terminated or truncated:
            seconds += time.perf_counter()
            environment.reset()
            seconds -= time.perf_counter()
    return {"game": path.stem, "steps": round(STEPS / (seconds + time.perf_counter()))}


def main() -> None:
    options = benchmark_options(__doc__, ["core"]).parse_args()
    write_table(rows := [measure(path) for path in game_paths(options.games, options.sets)])
    print(f"steps: {median(row['steps'] for row in rows):,.0f} (median)", file=sys.stderr)


if __name__ == "__main__":
    main()
