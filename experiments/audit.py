"""Sum up an experiment's timing and its learners' speed, and replay its wins in Java.

python experiments/audit.py GAMES --probe COMMAND --results experiments/results/core
"""

from collections import Counter
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from statistics import median

from benchmarking import Probe, benchmark_options

import hyperheur
from hyperheur.studies.records import Result

STEPS_IN_AN_EVALUATION = 70


def main() -> None:
    parser = benchmark_options(__doc__, [])
    parser.add_argument("--results", type=Path, required=True)
    options = parser.parse_args()
    for agent, own in groupby(hyperheur.load_results(options.results), attrgetter("agent")):
        results = list(own)
        print(agent, dict(Counter(result.outcome for result in results)))
        print(f"  decisions: {sum(r.ticks for r in results):,}, overruns: {sum(r.overruns for r in results)}")
        summarise_learner(results)
        if options.probe:
            replay_wins([result for result in results if result.outcome == "win"], options.games, options.probe)


def summarise_learner(results: list[Result]) -> None:
    speeds = [result.learner_steps / STEPS_IN_AN_EVALUATION / result.seconds for result in results if result.seconds]
    generations = [result.generations for result in results]
    print(f"  evaluations' worth a second: median {median(speeds):.0f}")
    print(f"  generations a game: median {median(generations)}, from {min(generations)} to {max(generations)}")


def replay_wins(wins: list[Result], games: Path, command: str) -> None:
    failures = []
    with closing(Probe(command)) as probe:
        for win in wins:
            game = hyperheur.load_game(win.game, win.level, games=games.resolve())
            if probe.ask("replay", game, win.seed, win.actions).get("outcome") != "win":
                failures.append(f"{win.game} level {win.level}")
    print(f"  wins that replay as wins in Java: {len(wins) - len(failures)} of {len(wins)}", *failures, sep="; ")


if __name__ == "__main__":
    main()
