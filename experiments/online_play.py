"""Play each game once, sum up the learner's speed and the controller's timing, and replay the wins in Java.

    python experiments/online_play.py GAMES --sets core --probe COMMAND --results experiments/results/online.jsonl

Results are appended as they end, and the same command goes on where it stopped.
"""

import json
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarking import Probe, benchmark_options, game_paths

import hyperheur

STEPS_IN_AN_EVALUATION = 70


def main() -> None:
    parser = benchmark_options(__doc__, ["core"])
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--budget", default="40ms")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()

    paths = {path.stem: path for path in game_paths(options.games, options.sets)}
    settings = dict(pair.split("=") for pair in options.set)
    options.results.touch()
    results = [json.loads(line) for line in options.results.read_text().splitlines()]
    done = {(result["game"], result["seed"]) for result in results}
    for name, seed in [(name, seed) for seed in options.seeds for name in paths if (name, seed) not in done]:
        with tempfile.TemporaryDirectory() as out:
            run = hyperheur.play(paths[name], seed=seed, budget=options.budget, settings=settings, out=out)
        results.append(run.episodes[0].model_dump(exclude={"run"}))
        with options.results.open("a") as file:
            print(json.dumps(results[-1], separators=(",", ":")), file=file)

    results = [result for result in results if result["game"] in paths]
    summarise(results)
    if options.probe:
        replay_wins(results, paths, options.probe)


def summarise(results: list[dict]) -> None:
    for result in results:
        print(*(result[key] for key in ("game", "seed", "outcome", "score", "ticks", "generations")), sep="\t")
    speeds = [result["learner_steps"] / STEPS_IN_AN_EVALUATION / result["seconds"] for result in results]
    generations = [result["generations"] for result in results]
    print(f"evaluations' worth a second: median {median(speeds):.0f}, least {min(speeds):.0f}")
    print(f"generations a game: median {median(generations)}, from {min(generations)} to {max(generations)}")
    print(f"decisions: {sum(r['ticks'] for r in results)}, overruns: {sum(r['overruns'] for r in results)}")
    print(f"longest decision: {max(result['decision_ms']['max'] for result in results)} ms")
    print({outcome: sum(r["outcome"] == outcome for r in results) for outcome in ("win", "loss", "disqualified")})


def replay_wins(results: list[dict], paths: dict[str, Path], command: str) -> None:
    wins = [result for result in results if result["outcome"] == "win"]
    with closing(Probe(command)) as probe:
        replayed = [
            probe.ask("replay", hyperheur.load_game(paths[win["game"]]), win["seed"], win["actions"]).get("outcome")
            for win in wins
        ]
    print(f"wins that replay as wins in Java: {replayed.count('win')} of {len(wins)}")


if __name__ == "__main__":
    main()
