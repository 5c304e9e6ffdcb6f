"""Making a plan's GP run in a worker, and what its folder stores."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hyperheur.agents.catalogue import AgentSpec
from hyperheur.engine.game import Game
from hyperheur.runs.demonstrations import RecordedEpisode
from hyperheur.runs.fingerprints import digest
from hyperheur.runs.recorder import describe_population, describe_types
from hyperheur.runs.records import FORMAT, PopulationRecord, Record
from hyperheur.runs.run import POPULATION_FILE
from hyperheur.runs.storage import reporting_faults, write_record, write_whole
from hyperheur.studies.gp_run import CurvePoint, GPResult, run_gp
from hyperheur.studies.plan_games import Stage
from hyperheur.studies.records import Experiment, Limit
from hyperheur.studies.teaching import Training
from hyperheur.trees.text import format_tree
from hyperheur.trees.tree import Tree

CHAMPION_FILE, CURVE_FILE = "champion.txt", "curve.json"
_LONGEST_NAME = 80


class GPRunRecord(Record):
    """curve.json"""

    format: int
    champion: str
    size: int
    calls: int
    curve: list[CurvePoint]  # empty for a fixed formula


@dataclass(frozen=True)
class Trained:
    record: GPRunRecord
    population: PopulationRecord | None


@dataclass(frozen=True)
class TrainingSet:
    """What one champion evolves on, as text."""

    stages: tuple[Stage, ...]
    episodes: tuple[tuple[Stage, int, str, bool], ...] = ()  # of stored runs: the seed, the actions, and whether it won

    @property
    def fingerprint(self) -> str:
        played = [(stage.fingerprint, seed, actions) for stage, seed, actions, _ in self.episodes]
        return digest(repr(([(stage.game, stage.fingerprint) for stage in self.stages], played)))


class _LazyGames(Sequence[Game]):
    def __init__(self, stages: Sequence[Stage]) -> None:
        self._stages = stages

    def __len__(self) -> int:
        return len(self._stages)

    def __getitem__(self, place: Any) -> Any:
        return _LazyGames(self._stages[place]) if isinstance(place, slice) else self._stages[place].load()


def train(
    spec: AgentSpec, on: TrainingSet, limit: Limit, seed: int, seeds: list[Tree], notify: Callable[[CurvePoint], None]
) -> Trained:
    """With no generations, the first of the `seeds` is the champion."""
    if limit.generations == 0:
        found = GPResult(seeds[0], None, [], 0)
    else:
        episodes = [RecordedEpisode(stage.load(), played, actions, won) for stage, played, actions, won in on.episodes]
        training = Training(_LazyGames(on.stages), episodes)
        found = run_gp(
            spec, training, seed, generations=limit.generations, calls=limit.calls, seeds=seeds, on_generation=notify
        )
    first = on.stages[0]
    formula = format_tree(found.champion, first.load().type_names)
    return Trained(
        GPRunRecord(format=FORMAT, champion=formula, size=len(found.champion), calls=found.calls, curve=found.curve),
        describe_population(found.last, first.game, describe_types(first.load())) if found.last else None,
    )


def folder_name(text: str) -> str:
    """Safe on every system. What had to be left out is made up for by a digest, so that names stay apart."""
    name = re.sub(r"[^\w=+.-]+|^\.+", "_", text)[:_LONGEST_NAME]
    return name if name == text.replace(" ", "_") else f"{name}-{digest(text)[:6]}"


def run_folder(folder: Path, experiment: Experiment, agent: str, game: str, run: int) -> Path:
    """Of the GP run whose champion plays that game."""
    parent = folder / folder_name(game) if experiment.scope == "each game" else folder
    return parent / f"{folder_name(agent)}-{run:02}"


def store_trained(folder: Path, trained: Trained) -> None:
    with reporting_faults(folder, "created"):
        folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / CHAMPION_FILE, trained.record.champion + "\n")
    if trained.population:
        write_record(folder / POPULATION_FILE, trained.population)
    write_record(folder / CURVE_FILE, trained.record)
