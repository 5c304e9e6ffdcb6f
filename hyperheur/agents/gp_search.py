"""How gp-search chooses a move: by solving the game if it is deterministic, and otherwise by a beam of safe lines."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from hyperheur.agents.policy import AgentKind, Policy, Resources
from hyperheur.evolution.settings import GPSettings, Rate
from hyperheur.evolution.snapshots import Need
from hyperheur.model.forward import LAST_TICK
from hyperheur.model.observation import Observation
from hyperheur.search.beam import BEAM_BYTES, DIED_OUT, MAX_LENGTH, Beam, Win
from hyperheur.search.best_first import BestFirst
from hyperheur.search.death_check import DeathCheck
from hyperheur.search.exploring import Explorer
from hyperheur.search.gathering import Gatherer
from hyperheur.search.plan_replay import PlanReplay
from hyperheur.search.reason import Reason, Search
from hyperheur.search.shadows import MAX_SHADOWS
from hyperheur.search.solver import Solver
from hyperheur.vgdl.actions import Action

_DARING_AT_THE_END = 0.3
_SECOND_CHANCES = 2  # other futures that the safe actions get before a vetoed one is tried
_TOO_LATE_FOR_ANOTHER = 0.6  # share of the move's budget
_FULL_ALLOWANCE, _LEAST_EFFORT = 10_000, 0.25


class DeepSearchSettings(GPSettings):
    length: int = Field(90, ge=1, le=MAX_LENGTH, description="Steps that the beam looks ahead, if the budget allows.")
    discount: float = Field(0.96, gt=0, le=1, description="What a gain counts for when it comes one step later.")
    caution: Rate = Field(0.25, description="Share of the budget for the death check.")
    tolerance: Rate = Field(0.002, description="Risk that an action may have beyond that of the safest one.")
    shadows: int = Field(64, ge=0, le=MAX_SHADOWS, description="Other futures in which each line of the beam is tried.")
    solve: bool = Field(True, description="Stand still and search for a win if the game proves deterministic.")
    patience: int = Field(100, ge=1, description="Moves with no new best score, after which play counts as stalled.")
    explore: bool = Field(True, description="Head for rare sprites by turns, once the tree has long led nowhere.")
    gather: bool = Field(True, description="Keep a win in hand while points can be had; false takes the quickest win.")
    memory: int = Field(600, ge=100, le=64_000, description="Megabytes that the searches may fill.")

    @model_validator(mode="after")
    def _suit_the_allowance(self) -> Self:
        """A generation of the usual size would outlast most games on a small allowance."""
        effort = min(max(math.sqrt(self.allowance / _FULL_ALLOWANCE), _LEAST_EFFORT), 1)
        for name, share in {"population": effort, "coast": effort, "horizon": math.sqrt(effort)}.items():
            if name not in self.model_fields_set:
                vars(self)[name] = round(getattr(self, name) * share)
        return self


def _lateness(tick: int) -> float:
    """From 0 at half time to 1 at the last tick. Waiting for a safe moment would by then lose the game too."""
    return max(2 * tick / LAST_TICK - 1, 0)


class DeepSearch(Policy):
    searches = (Beam, DeathCheck, PlanReplay, BestFirst, Explorer)

    def __init__(self, given: Resources, settings: DeepSearchSettings) -> None:
        self._settings, self._pace, self._generator = settings, given.pace, given.generator
        self._beam = Beam(given.model, given.evaluator, settings.discount, settings.length)
        self._tree, self._explorer = given.evaluator, Explorer() if settings.explore else None
        self._death_check, self._gatherer = DeathCheck(given.model), Gatherer(self._beam, self._pace)
        memory = settings.memory * 10**6 - BEAM_BYTES
        self._solver = Solver(given.model, given.evaluator, self._pace, memory, self._explorer)
        # Held here, since a solver that held its own generator would keep its memory until a full garbage collection.
        self._proposals: Iterator[Action] | None = None
        self._plan, self._best_score, self._fruitless_moves = b"", -math.inf, 0

    @property
    def need(self) -> Need:
        is_stalled = self._fruitless_moves > self._settings.patience
        return "search" if self._solver.is_searching else "progress" if is_stalled else "play"

    def choose(self, observation: Observation) -> Action:
        legal, solver = {Action.NIL, *observation.actions}, self._solver
        self._fruitless_moves = 0 if observation.score > self._best_score else self._fruitless_moves + 1
        self._best_score = max(self._best_score, observation.score)
        solver.observation, self._proposals = observation, self._proposals or solver.moves(self._generator)
        proposal = next(self._proposals, None) if self._settings.solve else None
        is_sure = proposal is not None and solver.is_deterministic
        self._beam.most_shadows = self._shadows_at(observation.tick)
        risks = {} if is_sure else self._estimate_risks(legal)
        vetoed = self._too_risky(risks, observation.tick)
        self._beam.evaluator = self._tree
        if proposal is None and self._explorer and self._fruitless_moves // self._settings.patience % 2:
            self._beam.evaluator = self._explorer
            reason = self._steer(observation, risks, vetoed, "exploring")
        elif proposal is None or proposal in vetoed:
            reason = self._steer(observation, risks, vetoed, "beam" if proposal is None else "veto")
        else:
            reason = self._follow_solver(legal)
        self._plan, self.reason = reason.plan[1:], replace(reason, risks=risks, vetoed=vetoed)
        if reason.search == "random":
            return self._generator.choice(sorted(legal - vetoed))
        return Action(reason.plan[0]) if reason.plan else Action.NIL

    def _follow_solver(self, legal: set[Action]) -> Reason:
        solver = self._solver
        if not solver.plan:
            return Reason("solving" if solver.is_searching else "probing")
        if self._settings.gather and solver.is_deterministic and solver.winning_score is not None:
            win = Win(solver.plan, solver.winning_score)
            if better := self._gatherer.improve_sure_win(win, legal):
                solver.plan = better.plan
                return better
        return Reason("plan", plan=solver.plan)

    def _estimate_risks(self, legal: set[Action]) -> dict[Action, float]:
        """Of all actions, or else of none."""
        risks = self._death_check.estimate(self._pace, min(self._pace.share_spent + self._settings.caution, 1))
        return risks if len(risks) >= len(legal) else {}

    def _shadows_at(self, tick: int) -> int:
        if self._settings.solve and self._solver.is_deterministic:
            return 0
        return int(self._settings.shadows * (1 - _lateness(tick)) ** 3)

    def _too_risky(self, risks: dict[Action, float], tick: int) -> set[Action]:
        daring = _DARING_AT_THE_END * _lateness(tick) ** 3
        bound = 1.25 * min(risks.values(), default=0) + self._settings.tolerance + daring
        return {action for action, risk in risks.items() if risk > bound}

    def _steer(
        self, observation: Observation, risks: dict[Action, float], vetoed: set[Action], search: Search
    ) -> Reason:
        """A vetoed action is played only if its line outlives all the safe ones."""
        beam, legal = self._beam, {Action.NIL, *observation.actions}
        status = beam.sweep(self._pace, legal - vetoed, len(legal), self._plan)
        for _ in range(_SECOND_CHANCES):
            if status == DIED_OUT and beam.most_shadows and self._pace.share_spent < _TOO_LATE_FOR_ANOTHER:
                status = beam.sweep(self._pace, legal - vetoed, len(legal), self._plan)
        reason = Reason(search, beam.action_values(), beam.best_plan())
        if self._settings.gather and (win := beam.best_win):
            safe_risks = {action: risk for action, risk in risks.items() if action not in vetoed}
            better = self._gatherer.improve_likely_win(win, observation.score, safe_risks, len(legal), self._plan)
            return better or reason
        if status == DIED_OUT and vetoed:
            beam.sweep(self._pace, vetoed, len(legal), self._plan)
            if len(plan := beam.best_plan()) > len(reason.plan):
                return Reason("last-resort", beam.action_values(), plan)
        return reason if reason.plan else Reason("random")


AGENTS = {
    "gp-search": AgentKind(
        "The same trees, guiding a deep search. The strongest.", DeepSearch, DeepSearchSettings, gp_prefix=""
    )
}
