"""Playing on from an observed state by lookahead, to see what an evaluator achieves. It can be paused at any step.

After Azaria, Elyasaf and Sipper, "Evolving Artificial General Intelligence for Video Controllers".
"""

from dataclasses import fields
from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import bit_count, call_at
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import (
    NIL,
    OUTCOME_NAMES,
    PLAYING,
    copy,
    evaluate,
    observe,
    reseed,
    step,
)
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.keys import inventory_key
from hyperheur.model.observation import UNLIMITED
from hyperheur.model.observe import (
    avatar_cell,
    avatar_health,
    contacts_with,
    count_of,
    is_avatar_type,
    type_count,
)
from hyperheur.model.records import SIM_STATE, EvaluatorRecord, Model, SimState
from hyperheur.search.lookahead import Lookahead, LookaheadRecord, LookaheadSettings, best_action, look_ahead
from hyperheur.search.rollout_result import Rollout
from hyperheur.vgdl.limits import MAX_CELLS

_RESULT = {field.name: "f8" if field.type is float else "i8" for field in fields(Rollout)}
_PLAYER = record(**_RESULT, seed="i8", look_ahead="i8", own_visits=("i4", MAX_CELLS), state=SIM_STATE)
Player = Annotated[Any, record_type(_PLAYER)]


class RolloutPlayer:
    def __init__(self, model: ForwardModel, evaluator: Evaluator, settings: LookaheadSettings) -> None:
        self.model, self._evaluator = model, evaluator
        self._lookahead, self._block = Lookahead(model, evaluator, settings), Block(_PLAYER)
        self._record = self._block.record
        self._record["look_ahead"] = look_ahead.address
        self._own_visits = self._record["own_visits"][: len(model.visits)]

    def begin(self, seed: int, horizon: int, coast: int = 0, size: int = 0) -> None:
        player = self._record
        player["size"] = size
        player["seed"], player["horizon"], player["coast"], player["steps"] = seed, horizon, coast, 0
        self._own_visits[:] = 0

    def play(self, calls: int) -> Rollout | None:
        """Play on until the rollout ends, or until the step in which `calls` more have been spent."""
        addresses = (self._evaluator.address, self._lookahead.address, self._block.address)
        if not self.model.run(_play_on, UNLIMITED, *addresses, self.model.calls + calls):
            return None
        self.model.visits -= self._own_visits
        values = {name: self._record[name].item() for name in _RESULT}
        values.update({name: OUTCOME_NAMES[values[name]] for name in ("outcome", "later_outcome")})
        return Rollout(**values)


@inlined
def _count_contacts(model: Model, state: SimState) -> int:
    view, count = observe(model, state), 0
    for sprite_type in range(type_count(view)):
        count += bit_count(contacts_with(view, sprite_type))
    return count


@kernel
def _sum_up(model: Model, evaluator: EvaluatorRecord, player: Player) -> None:
    state, root = player.state, model.root
    player.outcome, player.score = state.outcome, state.score - root.score
    player.contacts = _count_contacts(model, state) - _count_contacts(model, root)
    player.first_health = avatar_health(observe(model, root))
    player.last_health = avatar_health(observe(model, state))
    player.last_value, player.cleared = evaluate(model, evaluator, state), 0.0
    for sprite_type in range(type_count(model.present)):
        first = count_of(observe(model, root), sprite_type)
        view = observe(model, state)
        last = count_of(view, sprite_type)
        if contacts_with(view, sprite_type) and last < first and not is_avatar_type(view, sprite_type):
            player.cleared += (1 - last / first) ** 0.5


@Entry
def _play_on(model: Model, evaluator: EvaluatorRecord, search: LookaheadRecord, player: Player, pause_at: int) -> int:
    """Go on until the rollout is over (1), or until a step ends at `pause_at` calls or more (0)."""
    state, root = player.state, model.root
    if player.steps == 0:
        copy(model, state, root)
        model.draws = scramble(player.seed)
        player.first_value = evaluate(model, evaluator, state)
        player.early_score = player.novelty = player.changes = player.coasted = 0
    while player.steps < player.horizon and state.outcome == PLAYING:
        call_at(player.look_ahead, model, evaluator, search, state)
        score, inventory = state.score, inventory_key(model, state)
        # Trees that are compared share the seed, and so meet the same chance events at the same step.
        reseed(state, scramble(player.seed + player.steps + 1))
        step(model, state, best_action(model, search))
        if model.exhausted:
            return 0
        player.early_score += (state.score - score) * (1 - player.steps / player.horizon)
        player.changes += inventory_key(model, state) != inventory
        player.steps += 1

        cell = avatar_cell(observe(model, state))
        if not player.own_visits[cell]:
            player.novelty += 1 / (1 + model.visits[cell]) ** 2
        player.own_visits[cell] += 1
        model.visits[cell] += 1
        if player.steps == player.horizon or state.outcome != PLAYING:
            _sum_up(model, evaluator, player)
        elif model.calls >= pause_at:
            return 0
    while player.coasted < player.coast and state.outcome == PLAYING:
        if model.calls >= pause_at or model.exhausted:
            return 0
        step(model, state, NIL)
        player.coasted += 1
    player.later_outcome, player.later_score = state.outcome, state.score - root.score - player.score
    return 1
