"""The pieces that an experiment's work falls into, and playing one of them."""

import itertools
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, redirect_stdout
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path

from hyperheur.agents.agent import Agent, derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError, OutsideFault
from hyperheur.evolution.learner import Generation
from hyperheur.evolution.online import LEARNER_KILLED
from hyperheur.processes import KILLED_FROM_OUTSIDE
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.referee import DISQUALIFIED_SCORE
from hyperheur.runs.reuse import rebind
from hyperheur.runs.scorecard import Scorecard
from hyperheur.studies.plan import Plan
from hyperheur.studies.plan_agents import Recipe
from hyperheur.studies.plan_games import Stage
from hyperheur.studies.results import Key, Result
from hyperheur.studies.workers import Failed, Report
from hyperheur.trees.tree import Tree
from hyperheur.watchdog import STUCK_EXIT_CODE

_JAVA_SEEDS = 2**31
_LONGEST_CAUSE = 1000


@dataclass(slots=True)
class Job:
    """One game, or a sequence of games along which the agent carries its population."""

    agent: str
    recipe: Recipe
    stages: tuple[Stage, ...]
    run: int
    plan_seed: int
    budget: Budget
    cores: int

    @property
    def keys(self) -> list[Key]:
        return [(self.agent, stage.game, stage.level, self.run) for stage in self.stages]

    def seed(self, stage: Stage) -> int:
        """The same for every agent, so that their results are paired."""
        return derived_seed(self.plan_seed, f"{stage.game} {stage.level} {self.run}") % _JAVA_SEEDS

    def error(self, stage: Stage, cause: str, agents_fault: bool) -> Result:
        printable = cause[:_LONGEST_CAUSE].encode(errors="replace").decode()
        return replace(self._unplayed(stage), outcome="error", score=0.0, error=printable, agents_fault=agents_fault)

    def results_of(self, failure: Failed["Job"]) -> list[Result]:
        """When its worker died, or could not begin it."""
        if failure.exit_code == STUCK_EXIT_CODE and self.budget.is_real_time and len(self.stages) == 1:
            return [self._unplayed(self.stages[0])]
        agents_fault = failure.exit_code not in (None, *KILLED_FROM_OUTSIDE)
        return [self.error(stage, failure.cause, agents_fault) for stage in self.stages]

    def _unplayed(self, stage: Stage) -> Result:
        return Result(
            self.agent, stage.game, stage.level, self.run, self.seed(stage), "disqualified", DISQUALIFIED_SCORE, 0
        )


def jobs_of(plan: Plan) -> Iterator[Job]:
    """Run by run, and agents side by side, so that a half-finished experiment is a fair sample of the whole."""
    budget, every_stage = Budget.parse(plan.experiment.budget), [s for game in plan.games for s in game.stages]
    sequences: dict[str, list[tuple[Stage, ...]]] = {
        "none": [(stage,) for stage in every_stage],
        "levels": [game.stages for game in plan.games],
        "games": [tuple(every_stage)],
    }
    places = {stage: place for place, stage in enumerate(every_stage)}
    pairs = [(agent, stages) for agent in plan.agents for stages in sequences[agent.entry.carry]]
    pairs.sort(key=lambda pair: places[pair[1][0]])
    for run in range(1, plan.experiment.runs + 1):
        for agent, stages in pairs:
            cores = plan.experiment.cores_for(agent.entry)
            yield Job(agent.entry.label, agent.recipe, stages, run, plan.experiment.seed, budget, cores)


def play_job(job: Job, report: Report) -> list[Result]:
    """A result for each stage, even for one that crashes."""
    results, population, spec = [], _Population(), job.recipe.resolve()
    with redirect_stdout(sys.stderr):  # A user's agent may print, and standard output is kept for results.
        for _, levels in itertools.groupby(job.stages, attrgetter("game")):
            with ExitStack() as cleanup:
                agent = None
                for stage in levels:
                    try:
                        if agent is None:
                            agent = spec.make(job.budget, job.seed(stage), population.for_game(stage))
                            cleanup.callback(_close, agent)
                            agent.prepare()
                        results.append(_play(job, stage, agent, population))
                    except (Exception, SystemExit) as error:
                        results.append(job.error(stage, _explain(error), not isinstance(error, OutsideFault)))
                        cleanup.close()
                        agent = None
    return results


@dataclass
class _Population:
    """The last generation, and the game that it evolved on."""

    trees: list[Tree] = field(default_factory=list)
    game: Game | None = None

    def for_game(self, stage: Stage) -> list[Tree]:
        return rebind(self.trees, describe_types(self.game), stage.load()) if self.game else []


def _play(job: Job, stage: Stage, agent: Agent, population: _Population) -> Result:
    game = stage.load()
    scorecard = Scorecard(game, job.seed(stage), agent, job.budget)
    with closing(scorecard.referee.play()) as moves:
        for _ in moves:
            for news in agent.take_news():
                if isinstance(news, Generation):
                    population.trees, population.game = list(news.population), game
    episode = scorecard.episode(game=stage.game, level=stage.level, agent=job.agent)
    if episode.learner_failure:
        kind = OutsideFault if episode.learner_failure == LEARNER_KILLED else HyperheurError
        raise kind(f"its learner failed: {episode.learner_failure}")
    return Result(**episode.model_dump(include=set(Result.__slots__) - {"run"}), run=job.run)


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
