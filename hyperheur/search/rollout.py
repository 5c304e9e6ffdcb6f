"""Playing on from an observed state by lookahead, to see what an evaluator achieves. It can be paused at any step.

After Azaria, Elyasaf and Sipper, "Evolving Artificial General Intelligence for Video Controllers".
"""

from dataclasses import dataclass, fields
from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import bit_count, call_at
from hyperheur.compiling.jit import Block, Entry, inlined, kernel
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import (
    LAST_TICK,
    LOSS,
    NIL,
    OUTCOME_NAMES,
    PLAYING,
    copy,
    draw,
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
    cell_count,
    contacts_with,
    count_of,
    is_avatar_type,
    level_size,
    type_count,
)
from hyperheur.model.records import ACTION_COUNT, SIM_STATE, EvaluatorRecord, Model, SimState
from hyperheur.model.survey import count_visit, survey
from hyperheur.search.lookahead import Lookahead, LookaheadRecord, LookaheadSettings, best_action, look_ahead
from hyperheur.search.rollout_result import Rollout
from hyperheur.vgdl.limits import MAX_CELLS

_CAREFUL_CALLS = 600  # of repeated passes, where the controller's averaging decides between life and death
_PASSES_TO_RULE_OUT_CHANCE = 200
_STEPS_AWAKE = 20


@dataclass(frozen=True)
class Manner:
    """How a rollout is played. By default as in the paper, with one pass of the lookahead for each step."""

    horizon: int
    coast: int = 0
    is_whole: bool = False  # It surveys as it goes, as an agent would.
    stride: int = 1  # steps of a lookahead's best branch that are played, if no branch lost
    handicap: int = 0  # steps by which the lookahead is shortened
    forgives: bool = False  # A death is taken back once, and the step is chosen again with care.
    is_careful: bool = False  # Every step is chosen with care if some branch lost.
    patience: int = 0  # If set, it stands still once so many times the level's span have brought nothing new.
    search_calls: int = 0  # If set, a best-first search of so many calls takes the lookahead's place.


QUICK = Manner(LAST_TICK + 1, is_whole=True, stride=3, forgives=True, patience=2)
THOROUGH = Manner(LAST_TICK + 1, is_whole=True, is_careful=True, patience=8)

_RESULT = {field.name: {float: "f8", bool: "?"}.get(field.type, "i8") for field in fields(Rollout)}  # type: ignore[arg-type]
_PLAYER = record(
    **{field.name: "i8" for field in fields(Manner)} | _RESULT,
    seed="i8",
    look_ahead="i8",
    surveys="?",
    survey_at="i8",
    plan="i8",
    planned="i8",  # steps of the plan that are still to be played
    idle="i8",  # steps since anything new
    agreeing_passes="i8",  # or -1 once two passes from one state have differed
    totals=("f8", ACTION_COUNT),
    own_visits=("i4", MAX_CELLS),
    visited_after=("i4", MAX_CELLS),  # 1 + the number of changes at the last visit
    state=SIM_STATE,
    earlier=SIM_STATE,
)
Player = Annotated[Any, record_type(_PLAYER)]


class RolloutPlayer:
    """A rollout adds to the model's memory, so let the model observe a state with its memory before each."""

    def __init__(self, model: ForwardModel, evaluator: Evaluator, settings: LookaheadSettings, surveys: bool) -> None:
        self.model, self._evaluator = model, evaluator
        self._lookahead, self._block = Lookahead(model, evaluator, settings), Block(_PLAYER)
        self._record = self._block.record
        self._record["look_ahead"], self._record["surveys"] = look_ahead.address, surveys

    def begin(self, seed: int, manner: Manner, size: int = 0) -> None:
        self._lookahead.shorten(manner.handicap)
        for name, value in {**vars(manner), "seed": seed, "size": size, "steps": 0}.items():
            self._record[name] = value

    def play(self, calls: int, limit: int = UNLIMITED) -> Rollout | None:
        """Play on until the rollout ends, or until the step in which `calls` more have been spent.

        At `limit` more calls it is cut off, and the model is exhausted.
        """
        addresses = (self._evaluator.address, self._lookahead.address, self._block.address)
        if not self.model.run(_play_on, limit, *addresses, self.model.calls + calls):
            return None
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


@kernel
def _begin(model: Model, evaluator: EvaluatorRecord, player: Player) -> None:
    copy(model, player.state, model.root)
    model.draws = scramble(player.seed)
    player.first_value = evaluate(model, evaluator, player.state)
    player.early_score = player.novelty = player.changes = player.coasted = 0
    player.mishaps = player.planned = player.idle = player.survey_at = 0
    for cell in range(cell_count(model.present)):
        player.own_visits[cell] = player.visited_after[cell] = 0


@kernel
def _plan(model: Model, evaluator: EvaluatorRecord, search: LookaheadRecord, player: Player, with_care: bool) -> None:
    if player.is_whole and player.surveys and player.steps >= player.survey_at:
        survey(model, player.state)
        player.survey_at = player.steps + player.stride
    stop_at, passes = model.calls + _CAREFUL_CALLS, 1
    call_at(player.look_ahead, model, evaluator, search, player.state)
    is_calm = not search.has_seen_loss
    if with_care or (player.is_careful and not is_calm):
        # How many passes follow depends on earlier rollouts, so the draws after them must not.
        later_draws = scramble(model.draws)
        while model.calls < stop_at and player.agreeing_passes < _PASSES_TO_RULE_OUT_CHANCE and not model.exhausted:
            for action in range(ACTION_COUNT):
                player.totals[action] = search.action_values[action]
            call_at(player.look_ahead, model, evaluator, search, player.state)
            passes += 1
            for action in range(ACTION_COUNT):
                mean, value = player.totals[action], search.action_values[action]
                if value != mean:
                    search.action_values[action], player.agreeing_passes = mean + (value - mean) / passes, -1
            player.agreeing_passes += player.agreeing_passes >= 0
        model.draws = later_draws
    player.plan = search.action_plans[best_action(model, search)]
    player.planned = min(player.stride, search.depth) if is_calm and not with_care else 1


@inlined
def _follow_plan(model: Model, player: Player, seed: int) -> None:
    reseed(player.state, scramble(seed))
    step(model, player.state, player.plan & 7)
    player.plan, player.planned = player.plan >> 3, player.planned - 1


@kernel
def _take_step(model: Model, evaluator: EvaluatorRecord, search: LookaheadRecord, player: Player) -> None:
    state, (columns, rows) = player.state, level_size(model.present)
    is_dozing = 0 < player.patience * (columns + rows) <= player.idle
    if is_dozing:
        player.plan, player.planned = NIL, 1
    elif not player.planned:
        _plan(model, evaluator, search, player, False)
    if is_dozing or player.forgives:
        copy(model, player.earlier, state)
    health = avatar_health(observe(model, state))
    # Trees that are compared share the seed, and so meet the same chance events at the same step.
    _follow_plan(model, player, player.seed + player.steps + 1)
    is_hurt = state.outcome == LOSS or avatar_health(observe(model, state)) < health
    if is_hurt if is_dozing else player.forgives and state.outcome == LOSS:
        copy(model, state, player.earlier)
        _plan(model, evaluator, search, player, True)
        _follow_plan(model, player, draw(model))
        player.mishaps += not is_dozing and state.outcome != LOSS
        player.idle = min(player.idle, player.patience * (columns + rows) - _STEPS_AWAKE)


@Entry
def _play_on(model: Model, evaluator: EvaluatorRecord, search: LookaheadRecord, player: Player, pause_at: int) -> int:
    """Go on until the rollout is over (1), or until a step ends at `pause_at` calls or more (0)."""
    state, root = player.state, model.root
    if player.steps == 0:
        _begin(model, evaluator, player)
    while player.steps < player.horizon and state.outcome == PLAYING:
        score, inventory = state.score, inventory_key(model, state)
        _take_step(model, evaluator, search, player)
        if model.exhausted:
            return 0
        player.early_score += (state.score - score) * (1 - player.steps / player.horizon)
        player.changes += inventory_key(model, state) != inventory
        player.steps += 1

        cell = avatar_cell(observe(model, state))
        if not player.own_visits[cell]:
            player.novelty += 1 / (1 + model.visits[cell]) ** 2
        player.own_visits[cell] += 1
        count_visit(model, cell)
        # Once the avatar holds something else, every cell is worth another visit.
        player.idle = 0 if state.score > score or player.visited_after[cell] != player.changes + 1 else player.idle + 1
        player.visited_after[cell] = player.changes + 1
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
