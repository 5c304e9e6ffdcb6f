"""Why an agent moved as it did: what its search noted at the time, and what a tree makes of the same state now."""

import math
import random
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hyperheur.analysis.inspection import InspectedTree, Inspection
from hyperheur.errors import HyperheurError
from hyperheur.evolution.settings import GPSettings
from hyperheur.model.clock import Clock
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Meter, Observation
from hyperheur.model.value_map import ValueMap
from hyperheur.runs.records import MoveRecord
from hyperheur.runs.replays import Replay, checked_episode, episode_replay
from hyperheur.runs.run import moves_file
from hyperheur.runs.storage import read_records
from hyperheur.search.lookahead import Lookahead
from hyperheur.search.pace import Pace
from hyperheur.search.reason import Search
from hyperheur.trees.branches import Branch
from hyperheur.trees.gp_types import WEIGHT
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.simplify import simplify
from hyperheur.trees.tree import Tree, constant_node, member_node
from hyperheur.vgdl.actions import Action

_SEARCH_KEYS = ("depth", "backup", "merge", "path_weight", "survey")
_USUAL_CALLS, _MOST_CALLS = 900, 30_000
_SUMMARIES: dict[Search, str] = {
    "lookahead": "The lookahead chose the action with the best mean value.",
    "rhea": "RHEA chose the first action of its fittest plan.",
    "statistics-tree": "RHEA chose the action with the best mean in its statistics tree.",
    "probing": "The solver stood still while it tested whether the game is deterministic, and how long it may wait.",
    "solving": "The solver stood still while it searched.",
    "plan": "The solver followed its plan, which wins.",
    "beam": "The beam chose the first action of its best line.",
    "exploring": "The tree had long brought no points, so the beam headed for rare sprites and new places.",
    "gathering": "A win was in hand, but the beam chose a line that wins with more points.",
    "veto": "The death check vetoed the solver's move, so the beam chose.",
    "last-resort": "Every safe line lost, so the beam chose a vetoed action whose line lasts longer.",
    "random": "The search found no line that goes on, or ran out of budget, so the move was drawn at random.",
    "late": "The move came late, and was played as NIL.",
}


@dataclass(frozen=True)
class Choice:
    """What the search that chose a move noted at the time."""

    search: Search
    summary: str  # a sentence
    values: dict[Action, float]  # of the first actions that it compared; the solver has none
    plan: list[Action]  # its first steps, from this move on
    plan_length: int
    risks: dict[Action, float]  # by the death check, if that ran
    vetoed: list[Action]

    @classmethod
    def of(cls, move: MoveRecord) -> Choice:
        values, risks = (
            {Action.from_letter(letter): number for letter, number in numbers.items()}
            for numbers in (move.values, move.risks)
        )
        plan, vetoed = ([*map(Action.from_letter, letters)] for letters in (move.plan, move.vetoed))
        return cls(move.search, _SUMMARIES[move.search], values, plan, move.plan_length, risks, vetoed)


@dataclass(frozen=True)
class Term:
    tree: Tree
    value: float
    share: float  # of the sum of all terms' sizes
    changes: dict[Action, float]  # after one step


@dataclass(frozen=True)
class Decision:
    """Worked out afresh, for any tree. `action_values` are by the run's lookahead, whichever search played."""

    value: float
    action_values: dict[Action, float]
    terms: list[Term]


class EpisodeReview:
    """One episode of a run; for a file with a game, the level as loaded."""

    def __init__(self, inspection: Inspection, episode: int | None = None) -> None:
        self._inspection, self._calls, self.episode = inspection, _USUAL_CALLS, 0
        settings = {}
        if run := inspection.run:
            self.episode = checked_episode(run, episode)
            self.replay, result = episode_replay(run, self.episode), run.episodes[self.episode]
            self._calls = min(math.ceil(result.calls / max(result.ticks, 1)), _MOST_CALLS) or _USUAL_CALLS
            stored = {key.removeprefix("gp."): value for key, value in run.info.settings.items()}
            settings = {key: value for key, value in stored.items() if key in _SEARCH_KEYS}
        elif inspection.game:
            self.replay = Replay(f"{inspection.game_name}, as loaded", [inspection.game.start()], "not played")
        else:
            raise HyperheurError(f"{inspection.source}: a board needs a run, or --game")
        self._settings = GPSettings.checked(settings, str(inspection.source))
        self._evaluator = TreeEvaluator(inspection.catalogue)
        self._generator = random.Random(0)
        self._observed = -1

    def check_tick(self, tick: int) -> None:
        last = len(self.replay.states) - 1
        if not 0 <= tick <= last:
            raise HyperheurError(f"{self._inspection.source}: there is no tick {tick}; give --tick from 0 to {last}")

    def in_force(self, tick: int) -> InspectedTree:
        return self._inspection.in_force(self.episode, tick)

    def choice(self, tick: int) -> Choice | None:
        """None where no move was made, or none is on record, as in format 1 and in an experiment's result."""
        return Choice.of(self._moves[tick]) if tick in self._moves else None

    @cached_property
    def _moves(self) -> dict[int, MoveRecord]:
        run = self._inspection.run
        moves = read_records(run.folder / moves_file(self.episode), MoveRecord) if run else []
        return {move.tick: move for move in moves if move.tick < len(self.replay.states) - 1}

    @cached_property
    def cells(self) -> np.ndarray[Any, Any]:
        """Column and row of each value in a heat map: the cells that have no wall at the start."""
        return np.array(sorted(ForwardModel(self._observation(0), 0).graph), np.int64).reshape(-1, 2)

    def heat_map(self, tree: Tree, tick: int) -> np.ndarray[Any, Any]:
        """The tree's value with the avatar on each of `cells`."""
        self._go_to(tick)
        self._evaluator.load(tree)
        return self._value_map.values(self._evaluator)

    def decision(self, tree: Tree, tick: int) -> Decision:
        model = self._model
        self._go_to(tick)
        value, state = self._value(tree), self.replay.states[tick]
        action_values = {}
        if state.actions:
            pace = Pace(model)
            pace.begin_move(Meter(limit=self._calls), Clock(math.inf))
            action_values = Lookahead(model, self._evaluator, self._settings.lookahead).mean_values(pace)
        trees = [term.tree for term in self._terms(Branch.of(simplify(tree)))]
        now, memory = [self._value(term) for term in trees], model.memory
        after = {}
        for action in sorted(state.actions):
            future = self._observation(tick)
            future.advance(action)
            model.observe(future, memory)
            after[action] = [self._value(term) for term in trees]
        model.observe(self._observation(tick), memory)
        whole = sum(map(abs, now)) or 1.0
        terms = [
            Term(term, own, abs(own) / whole, {action: values[place] - own for action, values in after.items()})
            for place, (term, own) in enumerate(zip(trees, now, strict=True))
        ]
        return Decision(value, action_values, terms)

    def _terms(self, branch: Branch) -> list[Branch]:
        """A choice between sums is split, into each of their terms under its condition."""
        terms = []
        zero = Branch(member_node(self._inspection.catalogue["constant"]), (Branch(constant_node(WEIGHT, 0.0)),))
        for term in branch.terms():
            if term.name != "if_else":
                terms.append(term)
                continue
            condition, then, otherwise = term.children
            terms += [Branch(term.node, (condition, part, zero)) for part in self._terms(then)]
            terms += [Branch(term.node, (condition, zero, part)) for part in self._terms(otherwise)]
        return terms

    @cached_property
    def _model(self) -> ForwardModel:
        return ForwardModel(self._observation(0), 0, self._settings.survey)

    @cached_property
    def _value_map(self) -> ValueMap:
        return ValueMap(self._model, self.cells, self.replay.game.block_size)

    def _observation(self, tick: int) -> Observation:
        return Observation(self.replay.states[tick], self._generator, Meter())

    def _go_to(self, tick: int) -> None:
        """The memory is gathered by observing each state once, in order."""
        if tick < self._observed:
            self._observed = -1
            for name in ("_model", "_value_map"):
                vars(self).pop(name, None)
        for passed in range(self._observed + 1, tick + 1):
            self._model.observe(self._observation(passed))
        self._observed = tick

    def _value(self, tree: Tree) -> float:
        self._evaluator.load(tree)
        return self._model.value(self._evaluator)
