"""What `evolve` and `experiment` wrote at format 1, read as today's results."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from hyperheur.errors import HyperheurError
from hyperheur.runs.records import Record
from hyperheur.runs.storage import read_record
from hyperheur.studies.gp_run import CurvePoint
from hyperheur.studies.plan_games import layout_of
from hyperheur.studies.records import AgentEntry, Experiment, GameEntry, Limit, Result
from hyperheur.studies.training import GPRunRecord

EVOLVE_FILE, CHECKPOINT_FILE = "evolve.json", "checkpoint.json"
_FAULT_KEY = re.compile(rb'"agents_fault"\s*:')
# Format 1's words for what is not the agent's doing. An agent's exception starts with its place or its type instead.
_OUTSIDE_CAUSE = re.compile(
    r"its worker (was killed by signal (1|9|15)|left the cluster) \(attempt"
    r"|its learner failed: (the learner's process died|(\w+: )?the game('s sprites have| has) outgrown)"
    r"|the game('s sprites have| has) outgrown|cannot keep compiled code in |cannot reserve \d+ MB"
    r"|(?!\w+: )((?!:\d+: ).)*( was edited while the experiment was running$|: cannot be (read|written): )"
)


class _Loose(Record):
    model_config = ConfigDict(extra="allow")
    format: int


class _Checkpoint(_Loose):
    champion: str
    curve: list[dict[str, Any]] = Field(min_length=1)
    trials: list[dict[str, Any]]


def with_fault(error: Result, line: bytes) -> Result:
    """Format 1 stored only an error's cause, so whose fault it was is read from that."""
    if _FAULT_KEY.search(line):
        return error
    return replace(error, agents_fault=not _OUTSIDE_CAUSE.match(error.error or ""))


def read_checkpoint(folder: Path) -> GPRunRecord:
    """Format 1 did not count calls, so they are 0."""
    stored = read_record(folder / CHECKPOINT_FILE, _Checkpoint)
    try:
        curve = [CurvePoint(calls=0, fixed_fitness=point.pop("panel_fitness"), **point) for point in stored.curve]
    except KeyError, TypeError, ValueError:
        raise HyperheurError(f"{folder / CHECKPOINT_FILE}: the file is damaged") from None
    return GPRunRecord(format=1, champion=stored.champion, size=curve[-1].champion_size, calls=0, curve=curve)


def read_evolve_folder(folder: Path) -> tuple[Experiment, list[Result]]:
    try:
        return _converted(folder, read_record(folder / EVOLVE_FILE, _Loose).model_dump())
    except KeyError, TypeError, ValueError, AttributeError:
        raise HyperheurError(f"{folder}: {EVOLVE_FILE} or a {CHECKPOINT_FILE} is damaged") from None


def _converted(folder: Path, study: dict[str, Any]) -> tuple[Experiment, list[Result]]:
    data = study["course"]
    game, seeds, tested = data["game"], data["test_seeds"], data["test_levels"]
    trained = {walk["level"]["label"]: layout_of(walk["level"]["text"]) for walk in data["walks"]}
    is_new = not any(layout_of(level["text"]) in trained.values() for level in tested)
    results, agents, runs = [], [], 1
    for name in study["sets"]:
        generations = 1
        for run, stored in _checkpoints(folder, name):
            runs, generations = max(runs, run), max(generations, len(stored.curve))
            for trial in stored.trials:
                key = name, game, trial["level"], run, trial["seed"]
                repeat, score, ticks = seeds.index(trial["seed"]) + 1, float(trial["score"]), int(trial["ticks"])
                outcome: Any = "win" if trial["won"] else "loss"
                results.append(Result(*key, outcome, score, ticks, repeat=repeat, champion=stored.champion))
        varied = {"primitives": name}
        settings, limit = study["settings"] | varied, Limit(generations=generations)
        agents.append(AgentEntry(label=name, name="gp", settings=settings, varied=varied, limit=limit))
    levels = [level["label"] for level in tested]
    return Experiment(
        **{key: study[key] for key in ("format", "versions", "seed", "budget")},
        title=game,
        runs=runs,
        episodes=len(seeds),
        learner_has_own_core=False,
        agents=agents,
        games=[GameEntry(name=game, sets=[], levels=levels, unseen="levels" if is_new else "seeds")],
        scope="one game",
        training=[GameEntry(name=game, sets=[], levels=list(trained))],
    ), results


def _checkpoints(folder: Path, name: str) -> Iterator[tuple[int, _Checkpoint]]:
    for path in sorted(folder.glob(f"*/{CHECKPOINT_FILE}")):
        owner, _, number = path.parent.name.rpartition("-")
        if owner == name and number.isdecimal():
            yield int(number), read_record(path, _Checkpoint)
