"""How gp-search chooses a move: by solving the game if it is deterministic, and otherwise by a beam of safe lines."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pydantic import Field

from hyperheur.agents.policy import AgentKind, Policy, Resources
from hyperheur.evolution.settings import GPSettings, Rate
from hyperheur.model.forward import LAST_TICK
from hyperheur.model.observation import Observation
from hyperheur.search.beam import BEAM_BYTES, DIED_OUT, GOING_ON, MAX_LENGTH, Beam
from hyperheur.search.best_first import BestFirst
from hyperheur.search.death_check import DeathCheck
from hyperheur.search.plan_replay import PlanReplay
from hyperheur.search.reason import Reason, Search
from hyperheur.search.solver import Solver
from hyperheur.vgdl.actions import Action

_DARING_AT_THE_END = 0.3


class DeepSearchSettings(GPSettings):
    length: int = Field(90, ge=1, le=MAX_LENGTH, description="Steps that the beam looks ahead, if the budget allows.")
    discount: float = Field(0.96, gt=0, le=1, description="What a gain counts for when it comes one step later.")
    caution: Rate = Field(0.25, description="Share of the budget for the death check.")
    tolerance: Rate = Field(0.002, description="Risk that an action may have beyond that of the safest one.")
    solve: bool = Field(True, description="Stand still and search for a win if the game proves deterministic.")
    memory: int = Field(600, ge=100, le=64_000, description="Megabytes that the searches may fill.")


class DeepSearch(Policy):
    searches = (Beam, DeathCheck, PlanReplay, BestFirst)

    def __init__(self, given: Resources, settings: DeepSearchSettings) -> None:
        self._settings, self._pace, self._generator = settings, given.pace, given.generator
        self._beam, self._death_check = Beam(given.model, given.evaluator, settings.discount), DeathCheck(given.model)
        self._solver = Solver(given.model, given.evaluator, self._pace, settings.memory * 10**6 - BEAM_BYTES)
        # Held here, since a solver that held its own generator would keep its memory until a full garbage collection.
        self._proposals: Iterator[Action] | None = None
        self._plan = b""

    @property
    def keeps_tree(self) -> bool:
        return self._solver.is_searching

    def choose(self, observation: Observation) -> Action:
        legal, solver = {Action.NIL, *observation.actions}, self._solver
        solver.observation, self._proposals = observation, self._proposals or solver.moves(self._generator)
        proposal = next(self._proposals, None) if self._settings.solve else None
        is_sure = proposal is not None and solver.is_deterministic
        risks = {} if is_sure else self._estimate_risks(legal)
        vetoed = self._too_risky(risks, observation.tick)
        if proposal is not None and proposal not in vetoed:
            action = proposal
            reason = Reason(
                "plan" if solver.plan else "solving" if solver.is_searching else "probing", plan=solver.plan
            )
        else:
            reason = self._steer_clear(legal, vetoed, "beam" if proposal is None else "veto")
            action = Action(reason.plan[0]) if reason.plan else self._generator.choice(sorted(legal - vetoed))
        self._plan, self.reason = reason.plan[1:], replace(reason, risks=risks, vetoed=vetoed)
        return action

    def _estimate_risks(self, legal: set[Action]) -> dict[Action, float]:
        """Of all actions, or else of none."""
        risks = self._death_check.estimate(self._pace, min(self._pace.share_spent + self._settings.caution, 1))
        return risks if len(risks) >= len(legal) else {}

    def _too_risky(self, risks: dict[Action, float], tick: int) -> set[Action]:
        # Accept more risk as the last tick nears, since waiting for a safe moment would then lose the game too.
        daring = _DARING_AT_THE_END * max(2 * tick / LAST_TICK - 1, 0) ** 3
        bound = 1.25 * min(risks.values(), default=0) + self._settings.tolerance + daring
        return {action for action, risk in risks.items() if risk > bound}

    def _steer_clear(self, legal: set[Action], vetoed: set[Action], search: Search) -> Reason:
        """A vetoed action is played only if its line outlives all the safe ones."""
        reason, has_died_out = self._steer(legal - vetoed, len(legal), search)
        if has_died_out and vetoed:
            reason = max(reason, self._steer(vetoed, len(legal), "last-resort")[0], key=lambda each: len(each.plan))
        return reason if reason.plan else Reason("random")

    def _steer(self, first_actions: set[Action], branching: int, search: Search) -> tuple[Reason, bool]:
        """The best line, and whether all lines lose. Each step's width shares out what is left of the budget."""
        beam, status = self._beam, GOING_ON
        length = max(min(self._settings.length, int(math.sqrt(self._pace.calls_left()) / 2)), 1)
        beam.begin(sum(1 << action for action in first_actions), self._plan)
        while status == GOING_ON and beam.length < length:
            width = self._pace.calls_left() // (branching * (length - beam.length))
            status = self._pace.spend(partial(beam.deepen, width=max(width, 1)))
        return Reason(search, beam.action_values(), beam.best_plan()), status == DIED_OUT


AGENTS = {
    "gp-search": AgentKind(
        "The same trees, guiding a deep search. The strongest.", DeepSearch, DeepSearchSettings, gp_prefix=""
    )
}
