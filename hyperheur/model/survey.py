"""Finding out, by trying the moves at hand, which sprite types pay, harm or stand in the way."""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import address_of
from hyperheur.compiling.jit import Entry, inlined, kernel
from hyperheur.engine.behaviours.avatars import NIL, USE
from hyperheur.engine.copying import copy_world, world_at
from hyperheur.engine.layout import BY_AVATAR, BY_SHOT, IMMOVABLE, LOSS, PLAYING, PORTAL, WIN, World
from hyperheur.engine.pool import legal_actions
from hyperheur.model.observe import (
    NOBODY,
    WALL,
    avatar_holds_in_all,
    cell_number,
    count_of,
    first_of,
    is_harmful,
    next_of,
    try_action,
)
from hyperheur.model.records import ACTION_COUNT, IMPASSABLE, Context, View, rules_at, rules_of

OBSTACLE_TOLL = 8  # not impassable, since what stands in the way now may give way later
_STEPS_OF_A_MOVE, _STEPS_OF_A_SHOT = 3, 8
_LEARNING_RATE = 0.25


@Entry
def survey(context: Context) -> None:
    """Hold each action for a few steps from the observed state, and note what each contact did.

    The seeds follow from the tick, so that a stored run's moves are enough to find the same lore again.
    """
    rules, root = rules_at(context.rules), world_at(context.root)
    before, after = world_at(context.future.world), world_at(context.trial.world)
    for action in range(NIL + 1, ACTION_COUNT):
        if not legal_actions(rules, root) >> action & 1:
            continue
        copy_world(rules, before, root)
        for step in range(_STEPS_OF_A_SHOT if action == USE else _STEPS_OF_A_MOVE):
            for sprite_type in range(rules.type_count):
                before.groups[sprite_type].touched = 0
            seed = scramble(-1 - (root.tick * ACTION_COUNT + action) * _STEPS_OF_A_SHOT - step)
            try_action(context, after, before, NIL if action == USE and step else action, seed)
            if context.exhausted:
                return
            _note_contacts(context, before, after, action != USE)
            if after.outcome != PLAYING:
                break
            copy_world(rules, before, after)


@inlined
def _blend(old: float, happened: bool, is_known: bool) -> float:
    return old + (happened - old) * (_LEARNING_RATE if is_known else 1.0)


@kernel
def _note_contacts(context: Context, before: World, after: World, tried_to_move: bool) -> None:
    view, was, now = context.present, before.sprites[before.avatar], after.sprites[after.avatar]
    view.world = address_of(after)
    scored = after.outcome == WIN or after.score > before.score
    harmed = after.outcome == LOSS or now.health < was.health
    gained = now.health > was.health or avatar_holds_in_all(view) > avatar_holds_in_all(context.future)
    stayed = now.x == was.x and now.y == was.y
    for sprite_type in range(rules_of(view).type_count):
        if not count_of(view, sprite_type) and not count_of(context.future, sprite_type):
            continue
        context.seen[sprite_type] = True
        lore, touched = context.lore[sprite_type], after.groups[sprite_type].touched
        if touched & BY_AVATAR:
            is_known = bool(lore.known & BY_AVATAR)
            lore.pays = _blend(lore.pays, (scored or gained) and not harmed, is_known)
            lore.harms = _blend(lore.harms, harmed, is_known)
            if tried_to_move:
                lore.blocks = _blend(lore.blocks, stayed, is_known)
        if touched & BY_SHOT:
            lore.pays_when_shot = _blend(lore.pays_when_shot, scored, bool(lore.known & BY_SHOT))
        lore.known |= touched


@Entry
def chart(context: Context) -> None:
    """Write each cell's toll in the observed state into `charted`."""
    rules, view = rules_at(context.rules), context.present
    view.world = context.root
    for cell in range(rules.columns * rules.rows):
        context.charted[cell] = 0
    for sprite_type in range(WALL + 1, rules.type_count):
        is_fixed = rules.kinds[sprite_type].category in (IMMOVABLE, PORTAL)
        if is_fixed and (context.lore[sprite_type].blocks > 0.5 or is_harmful(view, sprite_type)):
            _mark(context, view, sprite_type, OBSTACLE_TOLL)
    if context.walls_block:
        _mark(context, view, WALL, IMPASSABLE)


@kernel
def _mark(context: Context, view: View, sprite_type: int, toll: int) -> None:
    sprite = first_of(view, sprite_type)
    while sprite != NOBODY:
        context.charted[cell_number(view, sprite)] = toll
        sprite = next_of(view, sprite)
