"""The exhaustive lookahead by which both the controller and the learner choose actions."""

import math

from hyperheur.compiling.intrinsics import lowest_bit
from hyperheur.compiling.jit import Entry, inlined
from hyperheur.engine.copying import world_at
from hyperheur.engine.layout import PLAYING, WIN, World
from hyperheur.engine.pool import legal_actions
from hyperheur.model.keys import state_key
from hyperheur.model.observe import draw, try_action
from hyperheur.model.records import ACTION_COUNT, MEMO_SIZE, Context, rules_at
from hyperheur.trees.program import evaluate

ENDING = 1e12  # a win, or minus a loss: beyond any sum of tree values
_PER_STEP = ENDING / 100  # an earlier win, or a later loss, is better


@inlined
def _open(context: Context, level: int, world: World, key: int, own: float) -> None:
    frame = context.frames[level]
    frame.todo, frame.key, frame.own = legal_actions(rules_at(context.rules), world), key, own
    frame.best, frame.total, frame.seen = -math.inf, 0.0, 0


@inlined
def _remember(context: Context, key: int, value: float) -> None:
    memo = context.memo[key & (MEMO_SIZE - 1)]
    memo.key, memo.pass_number, memo.value = key, context.pass_number, value


@inlined
def _is_remembered(context: Context, key: int) -> bool:
    memo = context.memo[key & (MEMO_SIZE - 1)]
    return memo.key == key and memo.pass_number == context.pass_number


@Entry
def look_ahead(context: Context, root: World) -> None:
    """One pass over every action sequence to `search.depth`, unless the calls run out (`exhausted`).

    `action_values` gets, for each first action, the best value in reach, or minus infinity if the avatar lacks it.
    When merging, all branches share one seed for each step, so that those which meet are searched once.
    """
    rules, search = rules_at(context.rules), context.search
    context.pass_number += 1
    for action in range(ACTION_COUNT):
        context.action_values[action] = -math.inf
    for level in range(search.depth):
        context.frames[level].seed = draw(context)
    _open(context, 0, root, 0, 0.0)

    level = 0
    while not context.exhausted:
        frame = context.frames[level]
        if frame.todo:
            frame.action = lowest_bit(frame.todo)
            frame.todo &= frame.todo - 1
            child = world_at(context.frames[level + 1].world)
            seed = frame.seed if search.merge else draw(context)
            try_action(context, child, world_at(frame.world) if level else root, frame.action, seed)
            # The step's seed keeps the levels apart in the memo.
            key = state_key(rules, child) ^ frame.seed if search.merge else 0
            if child.outcome != PLAYING:
                value = (ENDING - level * _PER_STEP) * (1 if child.outcome == WIN else -1)
            elif search.merge and _is_remembered(context, key):
                value = context.memo[key & (MEMO_SIZE - 1)].value
            elif level + 1 == search.depth:
                value = evaluate(context, child)
                _remember(context, key, value)
            else:
                level += 1
                _open(
                    context,
                    level,
                    child,
                    key,
                    search.path_weight * evaluate(context, child) if search.path_weight else 0.0,
                )
                continue
        elif level == 0:
            return
        else:
            value = frame.own + (frame.total / frame.seen if search.mean_backup else frame.best)
            _remember(context, frame.key, value)
            level -= 1

        parent = context.frames[level]
        parent.best, parent.total, parent.seen = max(parent.best, value), parent.total + value, parent.seen + 1
        if level == 0:
            context.action_values[parent.action] = value
