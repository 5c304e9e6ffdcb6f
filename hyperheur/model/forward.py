"""The compiled forward model: with observations and keys, the only way from a search to the game."""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of, call_at, value_at
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.compiling.python_api import must_stop
from hyperheur.engine import java_random, layout, pool
from hyperheur.engine.copying import copy_world, pack_world, unpack_world, world_at
from hyperheur.engine.routes import search_effort
from hyperheur.model.guards import NOBODY, ImaginedAction
from hyperheur.model.records import EvaluatorRecord, Model, SimState, View, model_of, rules_in, world_in, world_of
from hyperheur.vgdl.actions import Action

PLAYING, WIN, LOSS = layout.PLAYING, layout.WIN, layout.LOSS
OUTCOME_NAMES = (None, "win", "loss")
LAST_TICK = layout.LAST_TICK
NIL, USE = int(Action.NIL), int(Action.USE)
_EFFORT_OF_A_CALL, _EFFORT_BETWEEN_CHECK_INS = 32, 8192
_GROWTH = 3.0  # how much longer the next stretch may take while sprites multiply


@inlined
def draw(model: Model) -> int:
    """64 bits from the agent's own generator."""
    model.draws += 1
    return scramble(model.draws)


@inlined
def copy(model: Model, target: SimState, source: SimState) -> None:
    copy_world(rules_in(model), world_in(target), world_in(source))


@inlined
def pack(model: Model, address: int, state: SimState) -> int:
    """Store a state in as few bytes as it needs; returns how many."""
    return pack_world(rules_in(model), world_at(address), world_in(state))


@inlined
def unpack(model: Model, state: SimState, address: int) -> None:
    unpack_world(rules_in(model), world_in(state), world_at(address))


@inlined
def reseed(state: SimState, seed: int) -> None:
    java_random.reseed(world_in(state), seed)


@inlined
def legal_actions(model: Model, state: SimState) -> int:
    """Bit n stands for action n; NIL is always among them."""
    return pool.legal_actions(rules_in(model), world_in(state))


@inlined
def step(model: Model, state: SimState, action: int) -> None:
    """Advance a state by one tick, unless the calls have run out: then the model is `exhausted`."""
    if has_calls(model):
        call_at(model.tick, rules_in(model), world_in(state), action)
        count_call(model, state)


@inlined
def has_calls(model: Model) -> bool:
    """If not, the model is `exhausted`."""
    if model.calls >= model.call_limit:
        model.exhausted = True
        return False
    return True


@inlined
def count_call(model: Model, state: SimState) -> None:
    """Other threads may get a turn here, and play ticks of their own in `rules.work`."""
    rules = rules_in(model)
    model.calls += 1
    model.effort += _EFFORT_OF_A_CALL + world_in(state).used_slots + rules.work.effort + search_effort(rules)
    if model.effort >= _EFFORT_BETWEEN_CHECK_INS:
        _check_in(model)


@kernel
def _check_in(model: Model) -> None:
    """Stop for an exception, or if the next stretch of work might pass the deadline."""
    model.effort = 0
    if must_stop():
        model.call_limit = model.calls
    elif model.clock:
        now = value_at(model.clock)
        stretch, model.clock_read_at = now - model.clock_read_at, now
        expected = _GROWTH * stretch if stretch > 2 * model.longest_stretch else model.longest_stretch
        model.longest_stretch = max(model.longest_stretch, stretch)
        if now + expected >= model.deadline:
            model.call_limit, model.is_late = model.calls, True


@inlined
def try_action(model: Model, child: SimState, parent: SimState, action: int, seed: int) -> None:
    """Make `child` a reseeded copy of `parent`, and advance it."""
    copy(model, child, parent)
    reseed(child, seed)
    step(model, child, action)


@inlined
def observe(model: Model, state: SimState) -> View:
    """The view that observations take. There is one, so it shows whichever state was last observed or evaluated."""
    model.present.world = address_of(state)
    return model.present


@inlined
def evaluate(model: Model, evaluator: EvaluatorRecord, state: SimState) -> float:
    return value_at(evaluator.function, evaluator, observe(model, state))


@kernel
def imagine(view: View) -> View:
    """A reseeded copy to simulate on. There is one such copy: the next `imagine` overwrites it."""
    model = model_of(view)
    if not view.is_future:
        copy_world(rules_in(model), world_in(model.imagined), world_of(view))
    reseed(model.imagined, draw(model))
    return model.future


@kernel
def advance(future: View, action: ImaginedAction) -> None:
    """Play one tick on an imagined state; it counts as a call."""
    model = model_of(future)
    if model.imagined.outcome == PLAYING:
        step(model, model.imagined, action)
        world_of(future).free_slot = NOBODY  # The handle of a sprite that has died must not pass to a new one.
