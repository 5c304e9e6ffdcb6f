"""What the folder of an offline evolution stores. docs/evolving.md describes it."""

from typing import Any

from pydantic import Field, FiniteFloat

from hyperheur.runs.fingerprints import digest
from hyperheur.runs.records import GenerationRecord, Letters, PopulationRecord, Record


class Level(Record):
    label: int | str
    text: str


class Walk(Record):
    """A game whose states GP learns from."""

    level: Level
    seed: int
    actions: Letters


class Course(Record):
    """Where trees evolve, and where champions are tested."""

    game: str
    game_text: str
    walks: tuple[Walk, ...]
    test_levels: tuple[Level, ...]
    test_seeds: tuple[int, ...]

    @property
    def training_levels(self) -> list[Level]:
        return list(dict.fromkeys(walk.level for walk in self.walks))


class Study(Record):
    """evolve.json: all that results depend on. Sets, runs and generations can be added without changing any."""

    format: int
    versions: dict[str, str]
    seed: int
    budget: str
    settings: dict[str, Any]
    course: Course
    sets: dict[str, str]  # each set's fingerprint, by name

    def stamp(self, name: str, run: int) -> str:
        """Tells one GP run from every other."""
        return digest(f"{self.model_dump_json(exclude={'sets'})} {self.sets[name]} {run}")


class CurvePoint(Record):
    """One generation. The panel is a fixed sample of the training states, so its fitnesses can be compared."""

    race: GenerationRecord
    panel_fitness: FiniteFloat  # of this generation's best tree
    champion_fitness: FiniteFloat  # the best panel fitness so far
    champion_size: int


class Trial(Record):
    """One game of a frozen champion."""

    level: int | str
    seed: int
    won: bool
    score: float
    ticks: int


class Checkpoint(Record):
    """checkpoint.json: one GP run, between two generations or two test games."""

    format: int
    stamp: str
    champion: str
    trials: list[Trial]
    curve: list[CurvePoint] = Field(min_length=1)
    population: PopulationRecord
    progress: dict[str, int]
    generator: str = Field(pattern="^[0-9a-f]{5000}$")  # the 625 words of Python's Mersenne Twister
    spare_gaussian: float | None
