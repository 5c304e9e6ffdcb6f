"""Playing on from an observed state by one tree, to see what the tree achieves. A rollout can be paused at any step."""

from dataclasses import dataclass, fields
from typing import Any, Self

from hyperheur.compiling.bits import random_member, scramble
from hyperheur.compiling.intrinsics import address_of, call_at
from hyperheur.compiling.jit import Entry, inlined, kernel
from hyperheur.engine.behaviours.avatars import NIL
from hyperheur.engine.copying import copy_world, world_at
from hyperheur.engine.game import OUTCOMES
from hyperheur.engine.java_random import reseed
from hyperheur.engine.layout import PLAYING, Rules, World
from hyperheur.model.keys import inventory_key
from hyperheur.model.observe import avatar_of, cell_number, draw, spend_call
from hyperheur.model.records import ACTION_COUNT, Context, rules_at
from hyperheur.trees.program import evaluate


@dataclass(frozen=True)
class Rollout:
    """What one tree achieved from one state. A fitness function turns this into a number."""

    outcome: str | None  # "win", "loss", or None if the game goes on
    steps: int
    horizon: int
    score: float  # gained
    early_score: float  # each gain counted by the share of the horizon that was still to come
    novelty: float  # over the cells that it entered: 1 for a new one, less the more the real avatar has been there
    contacts: int  # visible types that the avatar, or a shot, met for the first time
    changes: int  # steps in which the avatar changed its type or what it holds
    first_value: float  # the tree's own value of the first state
    last_value: float
    first_health: int
    last_health: int
    cleared: float  # over the types that it has met, the square root of the share of their sprites that are gone
    # After the horizon the avatar stands still for up to `coast` steps, which shows what its deeds lead to.
    coast: int
    coasted: int
    later_outcome: str | None
    later_score: float  # gained meanwhile

    @classmethod
    def of(cls, trial: Any) -> Self:
        values = {field.name: trial[field.name].item() for field in fields(cls)}
        return cls(**values | {name: OUTCOMES[values[name]] for name in ("outcome", "later_outcome")})


@inlined
def _count_contacts(rules: Rules, world: World) -> int:
    count = 0
    for sprite_type in range(rules.type_count):
        touched = 0 if rules.kinds[sprite_type].hidden else world.groups[sprite_type].touched
        count += (touched & 1) + (touched >> 1)
    return count


@kernel
def _sum_up(context: Context, world: World, root: World) -> None:
    rules, trial = rules_at(context.rules), context.trial
    trial.outcome, trial.score = world.outcome, world.score - root.score
    trial.contacts = _count_contacts(rules, world) - _count_contacts(rules, root)
    trial.first_health, trial.last_health = root.sprites[root.avatar].health, world.sprites[world.avatar].health
    trial.last_value, trial.cleared = evaluate(context, world), 0.0
    for sprite_type in range(rules.type_count):
        kind, first, last = rules.kinds[sprite_type], root.groups[sprite_type], world.groups[sprite_type]
        if last.touched and last.count < first.count and not kind.hidden and not kind.is_avatar:
            trial.cleared += (1 - last.count / first.count) ** 0.5


@inlined
def _best_action(context: Context) -> int:
    best, tied = context.action_values[0], 0
    for action in range(ACTION_COUNT):
        if context.action_values[action] > best:
            best, tied = context.action_values[action], 0
        if context.action_values[action] == best:
            tied |= 1 << action
    return random_member(tied, draw(context))


@Entry
def play_on(context: Context, look_ahead: int, pause_at: int) -> int:
    """Go on with `context.trial` until it is over (1), or until a step ends at `pause_at` calls or more (0)."""
    rules, trial = rules_at(context.rules), context.trial
    world, root = world_at(trial.world), world_at(context.root)
    if trial.steps == 0:
        copy_world(rules, world, root)
        context.noise = scramble(trial.seed)
        trial.first_value = evaluate(context, world)
        trial.early_score = trial.novelty = trial.changes = trial.coasted = 0
    while trial.steps < trial.horizon and world.outcome == PLAYING:
        call_at(look_ahead, context, world)
        score, inventory = world.score, inventory_key(rules, world)
        # Every tree in a round meets the same luck at the same step.
        reseed(world, scramble(trial.seed + trial.steps + 1))
        spend_call(context, world, _best_action(context))
        if context.exhausted:
            return 0
        trial.early_score += (world.score - score) * (1 - trial.steps / trial.horizon)
        trial.changes += inventory_key(rules, world) != inventory
        trial.steps += 1

        context.present.world = address_of(world)
        cell = cell_number(context.present, avatar_of(context.present))
        if not context.trial_visits[cell]:
            trial.novelty += 1 / (1 + context.visits[cell]) ** 2
        context.trial_visits[cell] += 1
        if trial.steps == trial.horizon or world.outcome != PLAYING:
            _sum_up(context, world, root)
        elif context.calls >= pause_at:
            return 0
    while trial.coasted < trial.coast and world.outcome == PLAYING:
        if context.calls >= pause_at or context.exhausted:
            return 0
        spend_call(context, world, NIL)
        trial.coasted += 1
    trial.later_outcome, trial.later_score = world.outcome, world.score - root.score - trial.score
    return 1
