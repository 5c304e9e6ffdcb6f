"""One GP run away from live play: sampling states, evolving on them, and choosing the champion."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from pydantic import FiniteFloat

from hyperheur.agents.agent import derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import AgentSpec, resolve_agent
from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError
from hyperheur.evolution.learner import Generation, Learner
from hyperheur.evolution.snapshots import RolloutPlayers, Snapshot
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import UNLIMITED, Meter, Observation
from hyperheur.model.records import ACTION_COUNT
from hyperheur.own_random import seeded
from hyperheur.runs.recorder import describe_generation
from hyperheur.runs.records import GenerationRecord, Record
from hyperheur.runs.referee import Referee
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import Action

# It takes what pays and goes where it has not been, so it sees much of a level whatever the game.
_EXPLORER = {"formula": "10 * score - 1 * visits", "generations": 0}
_EXPLORER_BUDGET = Budget(300, "calls")
_EPISODES_PER_LEVEL, _MOST_EPISODES, _STATES_PER_EPISODE, _FIXED_STATES = 3, 60, 100, 18
_SAMPLING_SHARE = 0.1  # of a run's calls for exploring, and as much again for observing what was explored
_SLICE_CALLS = 5000


@dataclass(frozen=True)
class RecordedEpisode:
    game: Game
    seed: int
    actions: str


@dataclass(frozen=True)
class Training:
    """The levels may be of several games, and each is loaded as it is asked for. Episodes come from stored runs."""

    levels: Sequence[Game]
    episodes: Sequence[RecordedEpisode] = ()


class CurvePoint(Record):
    """One generation. Fitness on the run's fixed states can be compared from one generation to the next."""

    race: GenerationRecord
    calls: int  # so far
    fixed_fitness: FiniteFloat  # of this generation's best tree
    champion_fitness: FiniteFloat  # the best fixed fitness so far
    champion_size: int


@dataclass(frozen=True)
class GPResult:
    champion: Tree
    last: Generation | None
    curve: list[CurvePoint]
    calls: int


def run_gp(
    spec: AgentSpec,
    training: Training,
    seed: int,
    *,
    generations: int | None,
    calls: int | None,
    seeds: Sequence[Tree] = (),
    on_generation: Callable[[CurvePoint], None],
) -> GPResult:
    """Stop at whichever limit comes first. `calls` bounds every simulated step, and None is no limit."""
    assert spec.gp and spec.primitives
    # A step that has begun is finished, so room is kept for one whose every node looks further ahead.
    limit = (calls or UNLIMITED // 2) - 8 * sum(ACTION_COUNT**depth for depth in range(spec.gp.depth + 1))
    rows, spent = _sample(training, spec.gp.survey, seed, limit)
    fixed = [rows[place * len(rows) // _FIXED_STATES] for place in range(_FIXED_STATES)]
    states = [row[place * 7 % _FIXED_STATES * len(row) // _FIXED_STATES] for place, row in enumerate(fixed)]
    picker = random.Random(derived_seed(seed, "states"))
    curve: list[CurvePoint] = []
    champion, last, best, known = Tree(), None, (-math.inf, 0), {}
    learner = Learner(spec.gp, spec.primitives, seed, lambda: picker.choice(picker.choice(rows)), seeds)
    generated = _generations(learner, lambda: limit - spent)
    with closing(learner):
        for generation in islice(generated, generations):
            # A generation's winner may have been lucky in its few states, so the fixed ones decide who is champion.
            tree = generation.population[0]
            if tree.key not in known:
                known[tree.key], cost = _fitness(spec, tree, states, seed, limit - spent - learner.progress.calls)
                spent += cost
            if (fitness := known[tree.key]) is None:
                break
            if (fitness, -len(tree)) > best:
                champion, best = Tree(tree), (fitness, -len(tree))
            last = generation
            point = CurvePoint(
                race=describe_generation(generation, 0, 0),
                calls=spent + learner.progress.calls,
                fixed_fitness=fitness,
                champion_fitness=best[0],
                champion_size=len(champion),
            )
            curve.append(point)
            on_generation(point)
    if not curve:
        raise HyperheurError(f"{calls:,} calls are too few for one generation; raise --calls")
    return GPResult(champion, last, curve, spent + learner.progress.calls)


def _generations(learner: Learner, limit: Callable[[], int]) -> Iterator[Generation]:
    while limit() > UNLIMITED // 4:
        yield learner.finish_generation()
    while learner.progress.calls < limit():
        news = learner.work_until(min(learner.progress.calls + _SLICE_CALLS, limit()))
        yield from (item for item in news if isinstance(item, Generation))


def _fitness(spec: AgentSpec, tree: Tree, states: list[Snapshot], seed: int, limit: int) -> tuple[float | None, int]:
    """The mean, or None if the calls ran out; and the calls made."""
    assert spec.gp and spec.primitives
    rollouts, spent = [], 0
    # New ones, so that no earlier tree can bear on the result.
    players = RolloutPlayers(TreeEvaluator(spec.primitives.catalogue, tree), spec.gp.lookahead)
    for place, snapshot in enumerate(states):
        player = players.at(snapshot)
        player.begin(derived_seed(seed, f"fixed {place}") >> 8, spec.gp.horizon, spec.gp.coast, len(tree))
        before = player.model.calls
        rollouts.append(player.play(limit - spent) if spent < limit else None)
        spent += player.model.calls - before
        if rollouts[-1] is None:
            return None, spent
    with seeded(0):  # A user's fitness function may draw.
        return fmean(map(spec.primitives.hook("fitness", spec.gp.fitness), rollouts)), spent


def _sample(training: Training, surveys: bool, seed: int, limit: int) -> tuple[list[list[Snapshot]], int]:
    """The states of each episode, and the calls made. A level without a recorded episode is explored."""
    recorded = {episode.game.sources for episode in training.episodes}
    places = [*range(len(training.levels))] * _EPISODES_PER_LEVEL
    random.Random(seed).shuffle(places)
    games = [game for place in places[:_MOST_EPISODES] if (game := training.levels[place]).sources not in recorded]
    episodes, spent = list(training.episodes), 0
    share = _SAMPLING_SHARE * limit / (len(games) + len(episodes))
    explorer = resolve_agent("gp", _EXPLORER)
    for number, game in enumerate(games):
        game_seed = derived_seed(seed, f"episode {number}") % 2**31
        with closing(explorer.make(_EXPLORER_BUDGET, game_seed)) as agent:
            agent.prepare()
            referee = Referee(game, game_seed, agent, _EXPLORER_BUDGET)
            with closing(referee.play()) as moves:
                any(referee.meter.calls >= share for _ in moves)
        episodes.append(RecordedEpisode(game, game_seed, referee.letters))
        spent += referee.meter.calls + len(referee.actions)
    rows = []
    for episode in episodes:
        observed = list(_snapshots(episode, surveys, share))
        rows.append([snapshot for snapshot, _ in observed if snapshot])
        spent += observed[-1][1] if observed else 0
    return [row for row in rows if row], spent


def _snapshots(episode: RecordedEpisode, surveys: bool, limit: float) -> Iterator[tuple[Snapshot | None, int]]:
    """For each tick: the state with what an agent would have remembered there, if it is kept; and the calls so far."""
    state, generator = episode.game.start(episode.seed), random.Random(derived_seed(episode.seed, "observations"))
    model = ForwardModel(Observation(state, generator, Meter()), 0, surveys)
    stride = len(episode.actions) // _STATES_PER_EPISODE + 1
    for tick, letter in enumerate(episode.actions or Action.NIL.letter):
        if state.outcome or not state.avatar.alive or (tick and model.calls + tick >= limit):
            return
        observation = Observation(state, generator, Meter())
        model.observe(observation)
        yield None if tick % stride else Snapshot(observation, model.memory), model.calls + tick + 1
        state.advance(Action.from_letter(letter))
