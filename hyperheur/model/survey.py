"""Finding out, by trying the moves at hand, which sprite types pay, harm or stand in the way."""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.events import contacts_of, forget_contacts
from hyperheur.engine.layout import BY_AVATAR, BY_SHOT, IMMOVABLE, PORTAL
from hyperheur.model.distances import adopt_new_costs
from hyperheur.model.experience import is_harmful
from hyperheur.model.forward import LOSS, NIL, PLAYING, USE, WIN, copy, legal_actions, observe, try_action
from hyperheur.model.guards import NOBODY
from hyperheur.model.moves import direction_bit
from hyperheur.model.observe import (
    WALL,
    avatar_cell,
    avatar_holds_in_all,
    avatar_of,
    cell_count,
    cell_number,
    count_of,
    first_of,
    next_of,
    type_count,
    type_of,
)
from hyperheur.model.records import ACTION_COUNT, IMPASSABLE, Model, SimState, View, rules_in, world_in

OBSTACLE_COST = 8  # not impassable, since what stands in the way now may give way later
_STEPS_OF_A_MOVE, _STEPS_OF_A_SHOT = 3, 8
_LEARNING_RATE = 0.25


@inlined
def count_visit(model: Model, cell: int) -> None:
    model.visits[cell] += 1
    model.revision += 1


@kernel
def note_visit(model: Model, state: SimState) -> None:
    """Remember where the avatar is, and which types are in sight."""
    view = observe(model, state)
    count_visit(model, avatar_cell(view))
    model.seen[type_of(view, avatar_of(view))] = True
    for sprite_type in range(type_count(view)):
        model.seen[sprite_type] |= count_of(view, sprite_type) > 0


@kernel
def survey(model: Model, state: SimState) -> None:
    """Try the moves at hand, and let the level graph follow what they show."""
    _try_moves(model, state)
    find_cell_costs(model, state)
    adopt_new_costs(model, cell_count(model.present))


@inlined
def _try_moves(model: Model, root: SimState) -> None:
    """Hold each action for a few steps from a state, and note what each contact did.

    The seeds follow from the tick, so that a stored run's moves are enough to find the same statistics again.
    """
    before, after = model.surveyed[0], model.surveyed[1]
    is_first = True
    for action in range(NIL + 1, ACTION_COUNT):
        if not legal_actions(model, root) >> action & 1:
            continue
        copy(model, before, root)
        for step in range(_STEPS_OF_A_SHOT if action == USE else _STEPS_OF_A_MOVE):
            forget_contacts(rules_in(model), world_in(before))
            seed = scramble(-1 - (root.tick * ACTION_COUNT + action) * _STEPS_OF_A_SHOT - step)
            try_action(model, after, before, NIL if action == USE and step else action, seed)
            if model.exhausted:
                return
            _note_contacts(model, before, after, action != USE)
            _note_moves(model, before, after, is_first)
            is_first = False
            if after.outcome != PLAYING:
                break
            before, after = after, before


@inlined
def _blend(old: float, happened: bool, is_known: bool) -> float:
    return old + (happened - old) * (_LEARNING_RATE if is_known else 1.0)


@kernel
def _note_contacts(model: Model, before: SimState, after: SimState, tried_to_move: bool) -> None:
    earlier, later = world_in(before), world_in(after)
    was, now = earlier.sprites[earlier.avatar], later.sprites[later.avatar]
    scored = after.outcome == WIN or after.score > before.score
    harmed = after.outcome == LOSS or now.health < was.health
    held_before = avatar_holds_in_all(observe(model, before))
    gained = now.health > was.health or avatar_holds_in_all(observe(model, after)) > held_before
    stayed = now.x == was.x and now.y == was.y
    for index in range(model.visible_count):
        sprite_type = model.visible_types[index]
        if not earlier.groups[sprite_type].count and not later.groups[sprite_type].count:
            continue
        model.seen[sprite_type] = True
        statistics, touched = model.contacts[sprite_type], contacts_of(later, sprite_type)
        if touched & BY_AVATAR:
            is_known = bool(statistics.known & BY_AVATAR)
            statistics.pays = _blend(statistics.pays, (scored or gained) and not harmed, is_known)
            statistics.harms = _blend(statistics.harms, harmed, is_known)
            if tried_to_move:
                statistics.blocks = _blend(statistics.blocks, stayed, is_known)
        if touched & BY_SHOT:
            statistics.pays_when_shot = _blend(statistics.pays_when_shot, scored, bool(statistics.known & BY_SHOT))
        statistics.known |= touched


@kernel
def _note_moves(model: Model, before: SimState, after: SimState, of_every_type: bool) -> None:
    """Of every type, or only of the avatar's and those that it has just touched, which count as pushed."""
    earlier, later, block = world_in(before), world_in(after), rules_in(model).block
    avatar = later.sprites[later.avatar]
    for index in range(model.visible_count):
        group, statistics = later.groups[model.visible_types[index]], model.contacts[model.visible_types[index]]
        is_touched = bool(contacts_of(later, model.visible_types[index]) & BY_AVATAR)
        is_wanted = of_every_type or is_touched or model.visible_types[index] == avatar.type
        handle = group.head if is_wanted else NOBODY
        while handle != NOBODY:
            was, now = earlier.sprites[handle], later.sprites[handle]
            dx, dy = now.x - was.x, now.y - was.y
            # A longer move is a jump, as through a portal or round the screen's edge.
            if now.id < earlier.next_id and 0 < abs(dx) + abs(dy) <= 2 * block:
                if not is_touched:
                    statistics.directions |= direction_bit(dx, dy)
                    statistics.speed = (abs(dx) + abs(dy)) / block
                elif abs(was.x - avatar.x) < block and abs(was.y - avatar.y) < block:
                    statistics.is_pushed = True
            handle = now.next


@kernel
def find_cell_costs(model: Model, state: SimState) -> None:
    """Write each cell's cost in this state into `new_costs`."""
    view = observe(model, state)
    for cell in range(cell_count(view)):
        model.new_costs[cell] = 0
    for sprite_type in range(WALL + 1, type_count(view)):
        is_fixed = rules_in(model).kinds[sprite_type].category in (IMMOVABLE, PORTAL)
        if is_fixed and (model.contacts[sprite_type].blocks > 0.5 or is_harmful(view, sprite_type)):
            _mark(model, view, sprite_type, OBSTACLE_COST)
    if model.walls_block:
        _mark(model, view, WALL, IMPASSABLE)


@kernel
def _mark(model: Model, view: View, sprite_type: int, cost: int) -> None:
    sprite = first_of(view, sprite_type)
    while sprite != NOBODY:
        model.new_costs[cell_number(view, sprite)] = cost
        sprite = next_of(view, sprite)
