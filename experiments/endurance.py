"""Play 200 short games in one process, and show what it holds after every 20.

python experiments/endurance.py GAMES
"""

import tempfile
from contextlib import chdir
from itertools import cycle, islice

import psutil
from benchmarking import benchmark_options, game_paths, lasting, saved

import hyperheur

GAMES, INTERVAL, TICKS = 200, 20, 20
PLAYERS = [("gp", "10ms"), ("gp-search", "10ms"), ("gp", "900calls"), ("gp-search", "900calls"), ("rhea-gp", "10ms")]


def main() -> None:
    options = benchmark_options(__doc__, ["core"]).parse_args()
    paths, process = game_paths(options.games, options.sets), psutil.Process()
    print("games,megabytes,open_files,threads,children")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for number, (path, (agent, budget)) in enumerate(islice(zip(cycle(paths), cycle(PLAYERS)), GAMES), 1):
            game = saved(lasting(hyperheur.load_game(path), TICKS), path.stem)
            hyperheur.play(game, agent=agent, budget=budget, seed=number)
            if number % INTERVAL == 0:
                held = process.num_fds(), process.num_threads(), len(process.children(recursive=True))
                print(number, process.memory_info().rss // 10**6, *held, sep=",", flush=True)


if __name__ == "__main__":
    main()
