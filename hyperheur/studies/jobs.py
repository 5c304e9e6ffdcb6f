"""The pieces that an experiment's work falls into, and playing one of them."""

import itertools
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hyperheur.agents.agent import Agent, derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import AgentSpec
from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError, OutsideFault
from hyperheur.evolution.learner import Generation
from hyperheur.evolution.online import LEARNER_KILLED
from hyperheur.processes import KILLED_FROM_OUTSIDE
from hyperheur.runs.heuristic import Heuristic
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.referee import DISQUALIFIED_SCORE
from hyperheur.runs.reuse import rebind
from hyperheur.runs.scorecard import Scorecard
from hyperheur.studies.plan import Plan
from hyperheur.studies.plan_games import Stage
from hyperheur.studies.recipes import USERS_PRIMITIVES, Recipe
from hyperheur.studies.records import Experiment, Key, Limit, Result
from hyperheur.studies.training import Trained, TrainingSet, run_folder, train
from hyperheur.studies.workers import Failed, Notify
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import Tree
from hyperheur.watchdog import STUCK_EXIT_CODE

_JAVA_SEEDS = 2**31
_LONGEST_CAUSE = 1000


class Attempt(NamedTuple):
    """One game to play."""

    stage: Stage
    repeat: int


@dataclass(frozen=True)
class Output:
    results: list[Result]
    trained: Trained | None = None


@dataclass(slots=True)
class Job:
    """One game; a sequence along which the agent carries its population; or a GP run and its champion's test games."""

    agent: str
    recipe: Recipe
    attempts: Sequence[Attempt]
    run: int
    plan_seed: int
    budget: Budget
    cores: int
    formulas: Mapping[str, tuple[str, ...]]  # the trees that the agent starts with, by game
    carries: bool
    training: tuple[TrainingSet, Limit] | None

    @property
    def keys(self) -> list[Key]:
        return [(self.agent, stage.game, stage.level, self.run, repeat) for stage, repeat in self.attempts]

    def folder(self, out: Path, experiment: Experiment) -> Path:
        """Of its GP run."""
        return run_folder(out, experiment, self.agent, self.attempts[0].stage.game, self.run)

    def seed(self, attempt: Attempt) -> int:
        """The same for every agent, so that their results are paired."""
        stage, repeat = attempt
        purpose = f"{stage.game} {stage.level} {self.run}" + (f" repeat {repeat}" if repeat > 1 else "")
        return derived_seed(self.plan_seed, purpose) % _JAVA_SEEDS

    def error(self, attempt: Attempt, cause: str, agents_fault: bool) -> Result:
        printable = cause[:_LONGEST_CAUSE].encode(errors="replace").decode()
        return replace(self._unplayed(attempt), outcome="error", score=0.0, error=printable, agents_fault=agents_fault)

    def output_of(self, failure: Failed[Job]) -> Output:
        """When its worker died or could not begin it, or its GP run failed and so left no champion to blame."""
        if failure.exit_code == STUCK_EXIT_CODE and self.budget.is_real_time and len(self.attempts) == 1:
            return Output([self._unplayed(self.attempts[0])])
        agents_fault = not self.training and failure.exit_code not in (None, *KILLED_FROM_OUTSIDE)
        return Output([self.error(attempt, failure.cause, agents_fault) for attempt in self.attempts])

    def _unplayed(self, attempt: Attempt) -> Result:
        key = self.agent, attempt.stage.game, attempt.stage.level, self.run
        return Result(*key, self.seed(attempt), "disqualified", DISQUALIFIED_SCORE, 0, repeat=attempt.repeat)


def jobs_of(plan: Plan) -> Iterator[Job]:
    """Run by run, and agents side by side, so that a half-finished experiment is a fair sample of the whole."""
    experiment = plan.experiment
    repeats = range(1, experiment.episodes + 1)
    by_game = [[Attempt(stage, repeat) for repeat in repeats for stage in game.stages] for game in plan.games]
    every = list(itertools.chain(*by_game))
    groups = {"none": [[attempt] for attempt in every], "levels": by_game, "games": [every]}
    trained_for = "games" if experiment.scope == "general" else "levels"
    places = {attempt: place for place, attempt in enumerate(every)}
    pairs = [(a, group) for a in plan.agents for group in groups[trained_for if experiment.scope else a.entry.carry]]
    pairs.sort(key=lambda pair: places[pair[1][0]])
    for run, (agent, attempts) in ((run, pair) for run in range(1, experiment.runs + 1) for pair in pairs):
        entry, games = agent.entry, dict.fromkeys(attempt.stage.game for attempt in attempts)
        yield Job(
            agent=entry.label,
            recipe=agent.recipe,
            attempts=attempts,
            run=run,
            plan_seed=experiment.seed,
            budget=experiment.budget_of(entry),
            cores=experiment.cores_for(entry),
            formulas={game: agent.formulas.get(game, ()) for game in games},
            carries=entry.carry != "none",
            training=(plan.training[attempts[0].stage.game], entry.limit) if entry.limit else None,
        )


def play_job(job: Job, notify: Notify) -> Output:
    """A result for each game, even for one that crashes. A GP run notifies each point of its curve."""
    with redirect_stdout(sys.stderr):  # A user's agent may print, and standard output is kept for results.
        spec, trained = job.recipe.resolve(), None
        if job.training:
            on, limit = job.training
            # Variants share this seed, so that runs of the same number meet the same states.
            seed = derived_seed(job.plan_seed, f"GP run {job.run} on {on.stages[0].game}")
            seeds = _parsed(job.formulas[job.attempts[0].stage.game], spec, on.stages[0].load())
            trained = train(spec, on, limit, seed, seeds, notify)
            champion = dict.fromkeys(job.formulas, (trained.record.champion,))
            job = replace(job, recipe=job.recipe.frozen(), formulas=champion)
        return Output(list(_play_all(job)), trained)


def _parsed(formulas: Sequence[str], spec: AgentSpec, game: Game) -> list[Tree]:
    if not spec.primitives:
        return []
    return [parse_tree(each, spec.primitives.catalogue, game.type_names) for each in formulas]


@dataclass
class _Population:
    """The last generation, and the game that it evolved on."""

    trees: list[Tree] = field(default_factory=list)
    game: Game | None = None

    def for_game(self, game: Game) -> list[Tree]:
        return rebind(self.trees, describe_types(self.game), game) if self.game else []


def _play_all(job: Job) -> Iterator[Result]:
    population = _Population()
    for _, attempts in itertools.groupby(job.attempts, lambda each: each.stage.game if job.carries else each):
        with ExitStack() as cleanup:
            agent = None
            for attempt in attempts:
                try:
                    if agent is None:
                        spec, game = job.recipe.resolve(), attempt.stage.load()
                        formulas = job.formulas[attempt.stage.game]
                        seeds = population.for_game(game) + _parsed(formulas, spec, game)
                        agent = spec.make(job.budget, job.seed(attempt), seeds)
                        cleanup.callback(_close, agent)
                        if formulas and not spec.primitives:
                            agent.heuristic = Heuristic(formulas[0], describe_types(game), USERS_PRIMITIVES, {})
                        agent.prepare()
                    yield _play(job, attempt, agent, population)
                except (Exception, SystemExit) as error:
                    yield job.error(attempt, _explain(error), not isinstance(error, OutsideFault))
                    cleanup.close()
                    agent = None


def _play(job: Job, attempt: Attempt, agent: Agent, population: _Population) -> Result:
    stage, game = attempt.stage, attempt.stage.load()
    scorecard = Scorecard(game, job.seed(attempt), agent, job.budget)
    with closing(scorecard.referee.play()) as moves:
        for _ in moves:
            for news in agent.take_news():
                if isinstance(news, Generation):
                    population.trees, population.game = list(news.population), game
    episode = scorecard.episode(game=stage.game, level=stage.level, agent=job.agent)
    if episode.learner_failure:
        kind = OutsideFault if episode.learner_failure == LEARNER_KILLED else HyperheurError
        raise kind(f"its learner failed: {episode.learner_failure}")
    champion = format_tree(tree, game.type_names) if (tree := agent.best_tree) else None
    fields = episode.model_dump(include=set(Result.__slots__) - {"run"})
    return Result(**fields, run=job.run, repeat=attempt.repeat, champion=champion)


def _close(agent: Agent) -> None:
    """Its games are over, and their results stand."""
    try:
        agent.close()
    except HyperheurError as error:
        print(f"warning: {error}")


def _explain(error: BaseException) -> str:
    if isinstance(error, HyperheurError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}:{place.lineno})"
