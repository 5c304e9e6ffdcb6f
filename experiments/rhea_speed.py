"""The time of a 900-call RHEA decision against Java's for 900 rollout steps, and the calls that fit into 40 ms.

    python experiments/rhea_speed.py GAMES --probe COMMAND > experiments/results/rhea-speed.csv

Each agent plays the first 200 ticks of level 0. Java is timed from the states of that same game, straight after.
"""

import sys
from contextlib import closing
from itertools import islice
from statistics import fmean, geometric_mean, median

from benchmarking import Probe, benchmark_options, game_paths, write_table

import hyperheur
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import resolve_agent
from hyperheur.runs.referee import Referee

AGENTS = ("rhea", "rhea-shift", "rhea-stat-tree", "rhea-tree-seeding")
SEED, CALLS = 1, 900


def opening(game: hyperheur.Game, name: str, budget: Budget, ticks: int) -> Referee:
    with closing(resolve_agent(name, {}).make(budget, SEED)) as agent:
        agent.prepare()
        referee = Referee(game, SEED, agent, budget)
        with closing(referee.play()) as moves:
            list(islice(moves, ticks))
    return referee


def main() -> None:
    options = benchmark_options(__doc__, ["rhea-stochastic", "rhea-deterministic"]).parse_args()
    rows = []
    with closing(Probe(options.probe)) as probe:
        for path in game_paths(options.games, options.sets):
            game, row = hyperheur.load_game(path), {"game": path.stem}
            for name in AGENTS:
                referee = opening(game, name, Budget(CALLS, "calls"), 200)
                java = probe.speed(game, SEED, "".join(action.letter for action in referee.actions))
                row[f"{name}_ms"] = round(1000 * fmean(referee.decision_seconds), 3)
                row[f"{name}_ratio"] = round(CALLS / java["rollout"] / fmean(referee.decision_seconds), 1)
            timed = opening(game, "rhea", Budget(40, "ms"), 30)
            rows.append(row | {"calls_in_40ms": timed.meter.calls // len(timed.decision_seconds)})
    write_table(rows)
    for column in list(rows[0])[1:-1]:
        print(f"{column}: {geometric_mean(row[column] for row in rows):.2f} (geometric mean)", file=sys.stderr)
    print(f"calls in 40 ms: {median(row['calls_in_40ms'] for row in rows):,.0f} (median)", file=sys.stderr)


if __name__ == "__main__":
    main()
