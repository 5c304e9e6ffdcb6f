"""Playing a list of actions out from the observed state, over as many moves as the budget needs."""

from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.jit import Block, Entry
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.forward import (
    LAST_TICK,
    OUTCOME_NAMES,
    PLAYING,
    copy,
    observe,
    reseed,
    step,
)
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.keys import state_key
from hyperheur.model.observe import (
    avatar_health,
)
from hyperheur.model.records import SIM_STATE, Model, SimState

LONGEST_PLAN = LAST_TICK + 1

_REPLAY = record(
    length="i8",
    played="i8",
    seed="i8",
    history_key="i8",
    first_key="i8",
    last_key="i8",
    has_changed="?",
    steps_at_rest="i8",
    harmless_steps="i8",
    actions=("u1", LONGEST_PLAN),
)
ReplayRecord = Annotated[Any, record_type(_REPLAY)]


class PlanReplay:
    def __init__(self, model: ForwardModel) -> None:
        self._model, self._block, self.state = model, Block(_REPLAY), Block(SIM_STATE)
        self._record = self._block.record

    def begin(self, actions: bytes, seed: int) -> None:
        """Step n is seeded from `seed` + n."""
        actions, self._record["seed"] = actions[:LONGEST_PLAN], seed
        self._record["length"], self._record["actions"][: len(actions)] = len(actions), list(actions)
        self._model.run(_begin, 0, self._block.address, self.state.address)

    def play(self, calls: int) -> bool:
        """Returns whether the actions or the game have come to an end."""
        return bool(self._model.run(_play, calls, self._block.address, self.state.address))

    @property
    def outcome(self) -> str | None:
        return OUTCOME_NAMES[self.state.record["outcome"]]

    @property
    def score(self) -> float:
        return float(self.state.record["score"])

    @property
    def history_key(self) -> int:
        """A hash of all the states on the way."""
        return int(self._record["history_key"])

    @property
    def has_changed(self) -> bool:
        """Whether any state before the end looked different from the first."""
        return bool(self._record["has_changed"])

    @property
    def steps_at_rest(self) -> int:
        """For how many steps before the end the state has looked the same."""
        return int(self._record["steps_at_rest"])

    @property
    def harmless_steps(self) -> int:
        """Those before the score or health first fell, or the game ended."""
        return int(self._record["harmless_steps"])


@Entry
def _begin(model: Model, replay: ReplayRecord, state: SimState) -> None:
    copy(model, state, model.root)
    replay.played = replay.history_key = replay.harmless_steps = replay.steps_at_rest = replay.last_key = 0
    replay.first_key, replay.has_changed = state_key(model, state), False


@Entry
def _play(model: Model, replay: ReplayRecord, state: SimState) -> int:
    while replay.played < replay.length and state.outcome == PLAYING:
        score, health = state.score, avatar_health(observe(model, state))
        reseed(state, scramble(replay.seed + replay.played))
        step(model, state, replay.actions[replay.played])
        if model.exhausted:
            return False
        key = state_key(model, state)
        is_unhurt = avatar_health(observe(model, state)) >= health
        is_harmless = state.outcome == PLAYING and state.score >= score and is_unhurt
        replay.harmless_steps += is_harmless and replay.harmless_steps == replay.played
        if state.outcome == PLAYING:
            replay.has_changed |= key != replay.first_key
            replay.steps_at_rest, replay.last_key = replay.steps_at_rest + 1 if key == replay.last_key else 0, key
        replay.played, replay.history_key = replay.played + 1, scramble(replay.history_key + key)
    return True
