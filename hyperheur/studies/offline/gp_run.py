"""One GP run, as a worker does it: evolve, then test the champion. It reports checkpoints and writes nothing."""

import random
import struct
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from statistics import fmean

from hyperheur.agents.agent import derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError
from hyperheur.evolution.individual import Individual
from hyperheur.evolution.learner import Generation, Learner
from hyperheur.evolution.settings import GPSettings
from hyperheur.evolution.snapshots import RolloutPlayers, Snapshot
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import UNLIMITED, Meter, Observation
from hyperheur.own_random import seeded
from hyperheur.runs.fingerprints import fingerprint
from hyperheur.runs.recorder import describe_generation, describe_population, describe_types
from hyperheur.runs.records import FORMAT
from hyperheur.studies.offline.course import game_on, play_frozen
from hyperheur.studies.offline.folder import CHECKPOINT_FILE, read_checkpoint
from hyperheur.studies.offline.records import Checkpoint, Course, CurvePoint, Study, Trial, Walk
from hyperheur.studies.workers import Report
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.set_files import load_primitive_set
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import Action

_STATES_PER_WALK = 100
_PANEL_STATES = 18
_WORK_PER_SAVE = 20  # Checkpoints grow with the curve, so a long run makes them less often.
_TWISTER = struct.Struct(">625I")


@dataclass(frozen=True)
class RunTask:
    study: Study
    name: str
    primitives: str  # as the user gave it; nothing stored ever names a file to load
    run: int
    generations: int
    folder: Path

    @property
    def stamp(self) -> str:
        return self.study.stamp(self.name, self.run)


def finish_run(task: RunTask, report: Report) -> Checkpoint:
    """Go on from the stored checkpoint. It reports each `CurvePoint`, and a `Checkpoint` now and then."""
    primitives = load_primitive_set(task.primitives)
    if fingerprint(primitives) != task.study.sets[task.name]:
        raise HyperheurError("the set or one of its plug-ins was edited while evolve was running")
    run = _Run(task, primitives)
    save_at = 0.0
    for point in run.steps():
        if (started := time.monotonic()) >= save_at:
            report(run.checkpoint())
            save_at = started + _WORK_PER_SAVE * (time.monotonic() - started)
        if point:
            report(point)
    return run.checkpoint()


class _States:
    """The states of a course's walks, each with the memory that an agent would have had there."""

    def __init__(self, course: Course, search: bool) -> None:
        self.game = cache(lambda level: game_on(course.game_text, level))
        self._walks = course.walks
        self._snapshots = cache(lambda walk: list(_snapshots_of(self.game(walk.level), walk, search)))

    def draw(self, generator: random.Random) -> Snapshot:
        return generator.choice(self._snapshots(generator.choice(self._walks)))

    def panel(self) -> list[Snapshot]:
        """Spread evenly over the walks, and from their starts to their ends."""
        walks = self._walks[:: max(len(self._walks) // _PANEL_STATES, 1)]
        rows = [self._snapshots(walks[place % len(walks)]) for place in range(_PANEL_STATES)]
        return [row[place * len(row) // _PANEL_STATES] for place, row in enumerate(rows)]


_states_of: Callable[[Course, bool], _States] = lru_cache(maxsize=1)(_States)


def _snapshots_of(game: Game, walk: Walk, search: bool) -> Iterator[Snapshot]:
    state, generator = game.start(walk.seed), random.Random(derived_seed(walk.seed, "observations"))
    simulator = ForwardModel(Observation(state, generator, Meter()), 0, search)
    stride = len(walk.actions) // _STATES_PER_WALK + 1
    for tick, letter in enumerate(walk.actions or Action.NIL.letter):
        if state.outcome:
            return
        if state.avatar.alive:
            observation = Observation(state, generator, Meter())
            simulator.observe(observation)
            if tick % stride == 0:
                yield Snapshot(observation, simulator.memory)
        state.advance(Action.from_letter(letter))


class _Run:
    def __init__(self, task: RunTask, primitives: PrimitiveSet) -> None:
        study = task.study
        self._task, self._primitives, self._stamp = task, primitives, task.stamp
        self._settings = GPSettings.checked(study.settings, "settings")
        self._states = _states_of(study.course, self._settings.survey)
        self._game = self._states.game(study.course.walks[0].level)
        self._panel_fitnesses: dict[str, float] = {}
        seed = derived_seed(study.seed, f"run {task.run}")
        given = self._settings.given_trees(primitives)
        self._learner = Learner(self._settings, primitives, seed, lambda: self._states.draw(self._picker), given)
        self._champion = ""
        self._curve: list[CurvePoint] = []
        self._trials: list[Trial] = []
        if stored := read_checkpoint(task.folder, self._stamp):
            self._restore(stored)

    def steps(self) -> Iterator[CurvePoint | None]:
        """Pause after each generation, and after each test game."""
        study, course = self._task.study, self._task.study.course
        while len(self._curve) < self._task.generations:
            # Runs of the same number meet the same states in every set.
            self._picker = random.Random(derived_seed(study.seed, f"states {self._task.run} {len(self._curve)}"))
            self._curve.append(self._judge(self._learner.finish_generation()))
            yield self._curve[-1]
        for level, seed in list(product(course.test_levels, course.test_seeds))[len(self._trials) :]:
            game, budget = self._states.game(level), Budget.parse(study.budget)
            end = play_frozen(game, seed, self._champion, self._settings, self._primitives, budget)
            won = end.outcome == "win"
            self._trials.append(Trial(level=level.label, seed=seed, won=won, score=end.score, ticks=len(end.actions)))
            yield None

    def _judge(self, generation: Generation) -> CurvePoint:
        """A generation's winner may have been lucky in its few states, so the panel decides who is champion."""
        tree = generation.population[0]
        formula = format_tree(tree, self._game.type_names)
        if formula not in self._panel_fitnesses:
            self._panel_fitnesses[formula] = self._panel_fitness(tree)
        best = fitness = self._panel_fitnesses[formula]
        size, last = len(tree), self._curve[-1] if self._curve else None
        if last and (last.champion_fitness, -last.champion_size) >= (fitness, -size):
            best, size = last.champion_fitness, last.champion_size
        else:
            self._champion, self._trials = formula, []
        race = describe_generation(generation, 0, 0)
        return CurvePoint(race=race, panel_fitness=fitness, champion_fitness=best, champion_size=size)

    def _panel_fitness(self, tree: Tree) -> float:
        program, rollouts = TreeEvaluator(self._primitives.catalogue, tree), []
        simulators = RolloutPlayers(
            program, self._settings.lookahead
        )  # New ones, so that no earlier tree can bear on the result.
        for place, snapshot in enumerate(self._states.panel()):
            simulator = simulators.at(snapshot)
            seed = derived_seed(self._task.study.seed, f"panel {place}") >> 8
            simulator.begin(seed, self._settings.horizon, self._settings.coast)
            rollouts.append(simulator.play(UNLIMITED // 2))
        with seeded(0):  # A user's fitness function may draw.
            return fmean(map(self._primitives.hook("fitness", self._settings.fitness), rollouts))

    def checkpoint(self) -> Checkpoint:
        learner, race = self._learner, self._curve[-1].race
        generation = Generation(race.generation, learner.population, race.mean_fitness, race.evaluations)
        _, words, spare_gaussian = learner.generator.getstate()
        return Checkpoint(
            format=FORMAT,
            stamp=self._stamp,
            champion=self._champion,
            trials=self._trials,
            curve=self._curve,
            population=describe_population(generation, self._task.study.course.game, describe_types(self._game)),
            progress=asdict(learner.progress),
            generator=_TWISTER.pack(*words).hex(),
            spare_gaussian=spare_gaussian,
        )

    def _restore(self, stored: Checkpoint) -> None:
        learner, where = self._learner, str(self._task.folder / CHECKPOINT_FILE)
        self._champion, self._curve, self._trials = stored.champion, stored.curve, stored.trials
        try:
            learner.progress = replace(learner.progress, **stored.progress)
            words = _TWISTER.unpack(bytes.fromhex(stored.generator))
            learner.generator.setstate((random.Random.VERSION, words, stored.spare_gaussian))
            learner.population = []
            for record in stored.population.trees:
                tree = Individual(parse_tree(record.formula, self._primitives.catalogue, self._game.type_names, where))
                tree.fitness.values = (record.rounds, record.fitness, record.size)
                learner.population.append(tree)
        except (TypeError, ValueError) as error:
            raise HyperheurError(f"{where}: the file is damaged: {error}") from None
