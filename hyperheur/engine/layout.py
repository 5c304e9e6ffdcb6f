"""The two records that every kernel takes: `Rules` (one game on one level) and `World` (what changes in play).

A sprite is known by its handle. Handles below TERRAIN are slots of the world's pool. The others are pieces of terrain:
level sprites that nothing can move or change, which live in the rules and cost the world one bit each.
A mask has bit (n & 63) set for each member n, so with more than 64 members it may say yes in error, but never no.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from hyperheur.compiling.record_types import overlay_type, record, record_type
from hyperheur.vgdl.classes import CLASSES
from hyperheur.vgdl.effects import EFFECTS, TERMINATIONS
from hyperheur.vgdl.keys import Form, Key
from hyperheur.vgdl.limits import (
    MAX_BLOCK_SIZE,
    MAX_CELLS,
    MAX_INTERACTIONS,
    MAX_LEVEL_SPRITES,
    MAX_LISTED_NAMES,
    MAX_RESOURCES,
    MAX_RULES,
    MAX_SIDE,
    MAX_TERMINATIONS,
    MAX_TYPES,
)

NONE = -1
MAX_SLOTS = TERRAIN = 1 << 16
MAX_PIECES = MAX_LEVEL_SPRITES + 64 * MAX_TYPES  # each type's pieces start a new word of bits
MAX_HANDLES = MAX_SLOTS + MAX_PIECES
MAX_GRID_CELLS = MAX_CELLS + 4 * MAX_SIDE + 4
MAX_PIXELS = MAX_SIDE * MAX_BLOCK_SIZE
MAX_LINKS = 1 << 19
MAX_LISTED = 4 * MAX_TYPES * MAX_TYPES + (MAX_RULES + 4 * MAX_TYPES) * MAX_LISTED_NAMES
MAX_ROUTE_BYTES = 1 << 25
MAX_EFFORT = 50_000_000
LAST_TICK = 2000

PLAYING, WIN, LOSS = range(3)
NO_FAULT, POOL_FULL, GRID_FULL, TOO_BUSY = range(4)
AVATAR, RESOURCE, PORTAL, NPC, IMMOVABLE, FROM_AVATAR, MOVABLE = range(7)  # GVGAI's categories
BY_AVATAR, BY_SHOT = 1, 2


def field_name(name: str, form: Form | None = None) -> str:
    """The snake_case name of a key, effect or termination; a list of sprites gets a field of its own."""
    return re.sub("(?<!^)(?=[A-Z])", "_", name).lower() + ("_list" if form in (Form.SPRITES, Form.RESOURCES) else "")


SPAN = record(start="i4", stop="i4")  # a stretch of `rules.listed`
VECTOR = record(x="f8", y="f8")
_FIELD_TYPES = {
    Form.INTEGER: "i4",
    Form.REAL: "f8",
    Form.FLAG: "?",
    Form.PHYSICS: "?",
    Form.DIRECTION: VECTOR,
    Form.SPRITE: "i4",
    Form.RESOURCE: "i4",
    Form.SPRITES: SPAN,
    Form.RESOURCES: SPAN,
}


def _declared_fields(key_sets: Iterable[Mapping[str, Key]]) -> dict[str, Any]:
    """A field for every declared key; one that is whole here and real there is stored as real."""
    fields: dict[str, Any] = {}
    for keys in key_sets:
        for name, key in keys.items():
            if key.form in _FIELD_TYPES and fields.get(field_name(name, key.form)) != "f8":
                fields[field_name(name, key.form)] = _FIELD_TYPES[key.form]
    return fields


# The grid cells at the corners of a rectangle, and how it lies.
CORNERS = {"top_left": "u2", "top_right": "u2", "bottom_left": "u2", "bottom_right": "u2"}
# A large one has cells besides its corners, and a flat one has no area.
IS_LARGE, IS_AT_EDGE, IS_OFF_SCREEN, IS_FLAT = 1, 2, 4, 8
SPRITE = record(
    next="i4",  # the next younger sprite of the type
    type="i2",
    lie="u1",
    doomed="?",  # on the kill list
    x="i4",
    y="i4",
    last_x="i4",
    last_y="i4",
    w="i2",
    h="i2",
    last_w="i2",
    last_h="i2",
    **CORNERS,
    handle="i4",
    id="i4",
    lastmove="i4",
    time_to_live="i4",
    dead="?",  # an avatar that was killed; it stays in its group
    fresh="?",  # has made no passive movement yet
    oriented="?",
    from_avatar="?",
    on_ground="?",
    floating="?",
    is_cruising="?",  # Its next update will move it just as the last one did.
    heading="i1",  # the last random direction
    facing_x="f8",
    facing_y="f8",
    speed="f8",
    rotation="f8",
    health="i4",
    max_health="i4",
    age="i4",
    tally="i4",  # spawns made, repeats of a random move, a car's gear, or the side that a wizard faces
    since="i4",  # the tick of a spawner's first update or of a wizard's last cast
    spawn_type="i4",
    purse="i4",  # slot of the resources that it holds
    memory="i4",  # slot of a PURSUIT or of its own missile list
)
# Pool slots also hold these, so that a world has only one part that grows.
TIMER = record(next="i4", due="i4", rule="i4", subject="i4")
NUMBERS = record(items=("i4", max(MAX_RESOURCES, MAX_LISTED_NAMES)))
PURSUIT = record(target="i4", x="i4", y="i4", w="i4", h="i4", known="?", known_x="i4", known_y="i4")
VANISHED = -2  # a pursuit's target that is now only a rectangle

# The sprites of one type. `razed` is a hash of where its destroyed terrain stood, `made` says whether it has ever had
# a sprite, and `shot` whether something that the avatar made has collided with one. If its terrain has been raised
# in play, `raised_id` is the id of the first piece.
GROUP = record(head="i4", tail="i4", count="i4", dead="i4", razed="i4", made="?", shot="?", raised_id="i8")
# These fields, the avatar's sprite and its own shots (see `own_shots.py`) are a world's own part.
# All the rest is its scene.
OWN_FIELDS = {
    "random": "i8",
    "spare_random": "i8",  # for what Java leaves unseeded
    "touched": ("i8", MAX_TYPES // 64),  # a bit for each type that the avatar has collided with
    "shot_at": "i8",  # the same for its own shots, which leave the groups' `shot` as it is
    "action": "i4",
    "last_success": "i4",  # the last action that moved or turned the avatar, or made a sprite
}
WORLD = record(
    **OWN_FIELDS,
    # The forward model's notes on the scene, which a tick sets to 0.
    scene_name="i8",  # Worlds with the same name have the same scene.
    scene_key="i8",
    terrain_key="i8",  # a hash of which pieces have been destroyed
    pooled="i8",  # mask of the types that may have sprites in the pool
    astir="i8",  # mask of the places in the order of updates at which one may change anything
    score="f8",
    unpaid="i8",  # a bit for each collecting rule, set if its last run scored nothing
    tick="i4",
    outcome="i4",
    fault="i4",
    avatar="i4",
    next_id="i4",
    total="i4",
    used_slots="i4",
    free_slot="i4",
    timers="i4",
    counters_stopped="i4",
    groups=(GROUP, MAX_TYPES),
    standing=("i8", MAX_PIECES // 64 + 1),
    sprites=(SPRITE, MAX_SLOTS),
)

KIND = record(
    behaviour="i4",
    category="i4",
    first_piece="i4",
    last_piece="i4",  # exclusive
    original="i4",  # for a twin, the type on whose places its pieces lie; otherwise NONE
    family=SPAN,
    rivals=SPAN,
    interests="i8",  # mask of the types that it meets in some pair
    actions="i4",  # bit n stands for action n
    crowd_size="i4",  # the fewest of its sprites that make a crowd
    update_bit="i8",  # in `world.astir`; 0 for an avatar
    purse_index="i4",
    resource_limit="i4",
    can_be_made="?",
    is_avatar="?",
    feels_ground="?",
    can_rest="?",  # Its update only takes note of what effects have done.
    may_step_back="?",  # on meeting a sprite
    can_cruise="?",  # Its update only moves it, in the same way until an effect interferes.
    is_counted="?",  # by some termination
    is_pursued="?",
    pursues="?",
    picks_missiles="?",
    gives_resource="?",
    **_declared_fields(declared.keys for declared in CLASSES.values()),
    prototype=SPRITE,
)
RULE = record(
    code="i4",
    timed="?",
    entangling="i8",  # mask of the own types on which it changes more than the world's own part
    swaps_twins="?",
    has_last_word="?",  # Nothing later in a tick can tell what has become of its stypeTo.
    changes_a="?",
    bit="i4",  # its place in `world.unpaid` and `pull.rules`, if its effect has the trait REMEMBERS
    named_code="i4",  # the effect that ftype names
    delayed="i4",
    **_declared_fields(declared.keys for declared in (*EFFECTS.values(), *TERMINATIONS.values())),
)
INTERACTION = record(
    first="i4",
    second="i4",
    rule="i4",
    firsts=SPAN,  # the first family, less the types that never have a sprite
    first_of_firsts="i4",  # Most families have one member, and this saves looking it up.
    second_mask="i8",
    first_mask="i8",
    scans_terrain="?",
    is_unusual="?",  # It scans terrain or has a batch or a walker, or a mask cannot tell its types apart.
    has_contacts="?",  # An avatar, or something that one has made, can take part.
)
SHIELD = record(type="i4", against="i4", code="i4")

# Masks of the types that are linked in a cell twice or more, and as terrain. `last_piece` is the handle of the last
# piece that was linked there, or 0.
CELL = record(twice="i8", terrain_mask="i8", last_piece="i4")
# Where a pool sprite was last linked. `next` follows it on its crowd's shortlist.
PLACE = record(epoch="i8", **CORNERS, next="i4")
LINK = record(handle="i4", next="i4", chain="i4", type="i2", cell="u2")
END = 0  # of a chain; no link has this number
PULL = record(epoch="i8", rules="i8")
# The partners found for one rectangle: a stretch of `work.partners`, valid while `era` is current.
STACK = record(era="i8", x="i4", y="i4", w="i2", h="i2", start="i4", count="i4")
EVENT = record(from_avatar="?", active_type="i4", passive_type="i4", active_id="i4", passive_id="i4", x="i4", y="i4")
# Two bits for each cell: whether the avatar, and its own shots, could have met a pool sprite there during a tick.
FOOTPRINT = record(words=("i8", MAX_GRID_CELLS // 32 + 1))

# Scratch space that has no meaning between ticks.
WORK = record(
    epoch="i8",  # counts grid builds
    pending="i8",  # mask of the pairs that may have a collision
    at_edge="i8",  # mask of types
    terrain_met="i8",  # mask of the types whose terrain shares a cell with a linked pool sprite
    crowds="i8",  # mask of the types that are linked only in part
    shortlisted="i8",  # mask of the crowds whose shortlist still has all that may collide
    masked_key="i8",  # the `terrain_key` of what the cells' masks show
    survey="i8",  # counts surveys of crowds
    resurveys="i8",  # those that this tick's effects have caused
    doomed_types="i8",
    effort="i8",  # partners met and sprites listed by this tick's effects
    kills="i4",
    doomed_piece_count="i4",
    link_count="i4",
    shield_count="i4",
    first_partner="i4",
    partner_count="i4",
    kept_partners="i4",  # how much of `partners` the stacks hold
    stack_era="i8",
    shoves="i4",  # counts moves of sprites other than a
    prey_type="i4",  # whose sprites the prey arrays hold, for the group that is being updated
    prey_count="i4",
    grid_ready="?",
    counts_changed="?",
    logs_events="?",
    is_solo="?",  # The tick is to change only the world's own part.
    is_steering="?",  # The avatar is being updated.
    is_entangled="?",  # In this tick the own part has acted on the scene, or the scene has looked at it.
    shots_have_hit="?",  # The same, but by shots that were in flight already; that does not set `is_entangled`.
    leaves_shots="?",  # The solo is the avatar's alone.
    footprint="i8",  # the address of the FOOTPRINT that a solo must keep clear of, or that a whole tick is to fill
    nobody=SPRITE,  # stands in for a missing a or b
    box=SPRITE,
    shields=(SHIELD, MAX_TYPES * MAX_RULES),
    doomed_counts=("i4", MAX_TYPES),  # of pool sprites
    doomed_pieces=("i4", MAX_PIECES),
    partners=("i8", 2 * MAX_LINKS),
    stacks=(STACK, MAX_GRID_CELLS),  # by the cell of the top left corner
    touched=("i8", MAX_PIECES // 64 + 1),
    masked=("i8", MAX_PIECES // 64 + 1),  # the pieces that the cells' masks show, kept between ticks
    found=("i4", 2 * MAX_HANDLES),
    options=("i1", 8 * MAX_HANDLES),
    shortlists=("i4", MAX_TYPES),  # the first handle of each
    surveyed=("i8", MAX_GRID_CELLS),  # the last survey to find a sprite in each cell
    in_company=("i4", MAX_SLOTS + 1),
    places=(PLACE, MAX_SLOTS),
    prey=("i4", 2 * MAX_HANDLES),
    prey_x=("i4", 2 * MAX_HANDLES),
    prey_y=("i4", 2 * MAX_HANDLES),
    pulls=(PULL, MAX_SLOTS),
    event_count="i8",
    events=(EVENT, MAX_TYPES * MAX_TYPES),
    # What path chasers have found out. It depends on the level alone, so it is kept between ticks.
    route_epoch="i8",  # of the last tick that sought a path
    route_effort="i8",  # in that tick
    regions_ready="?",
    sought_goal="i4",
    flooded_goal="i4",  # the cell that `distances` are from
    next_route_row="i4",
    regions=("i4", MAX_GRID_CELLS),  # equal for cells that a path joins
    distances=("i4", MAX_GRID_CELLS),
    frontier=("i8", MAX_GRID_CELLS),
    blank_marks=("u1", MAX_GRID_CELLS),
    marks=("u1", MAX_GRID_CELLS),
    route_rows=("i4", MAX_GRID_CELLS),  # by start cell
    route_owners=("i4", MAX_GRID_CELLS),  # the start cell of each row
    routes=("u1", MAX_ROUTE_BYTES),  # a row of marks for each search
)

RULES = record(
    block="i8",
    per_block="i8",  # 2**40 / block, rounded up
    columns="i8",
    rows="i8",
    grid_cells="i8",  # with the ring round the level
    last_x="i8",  # the screen's last pixel
    last_y="i8",
    type_count="i8",
    resource_count="i8",
    standing_words="i8",
    sprite_cap="i8",
    update_count="i8",
    exact_bits="i8",  # all, if a mask can tell the types apart; otherwise none
    shot_places="i8",  # mask of the own shots' places in the order of updates
    judged_from="i8",  # the tick from which a termination may hold though no count has changed
    edge_count="i8",
    pair_count="i8",
    termination_count="i8",
    terrain_links="i8",  # the number after the last of them
    always_pending="i8",
    has_solos="i8",  # not with walkers, which feel beyond their cells, or with more types than a mask can tell apart
    shot_types="i8",  # mask of the avatar's own shots
    own_types="i8",  # those and the avatars
    shot_interests="i8",
    crowdable="i8",  # mask of the types that can be crowds
    work=WORK,
    update_order=("i4", MAX_TYPES),  # of the types that can be in the pool
    linked=("i8", MAX_TYPES // 64),  # a bit for each of those that some pair or edge rule names
    kinds=(KIND, MAX_TYPES),
    rules=(RULE, MAX_RULES),
    terminations=(RULE, MAX_TERMINATIONS),
    edges=(INTERACTION, MAX_INTERACTIONS),
    pairs=(INTERACTION, MAX_INTERACTIONS),
    pairs_between=("i8", (64, 64)),  # for two bits of a type mask, the mask of pairs
    ranks=("i2", (MAX_TYPES, MAX_TYPES)),  # a type's place in another's family, or NONE
    listed=("i4", MAX_LISTED),
    column_at=("i2", MAX_PIXELS + 2),  # by x + 1
    row_start_at=("i4", MAX_PIXELS + 2),  # the first cell of the grid row, by y + 1
    obstacles=("u1", MAX_CELLS),
    stacked=("i8", MAX_PIECES // 64 + 1),  # the pieces that share a cell with other terrain that collides
    twinned=("i8", MAX_PIECES // 64 + 1),  # the pieces that may be raised at any moment, and so stay in the masks
    masks=(record(types="i8"), MAX_GRID_CELLS),  # of all that are linked in each cell
    cells=(CELL, MAX_GRID_CELLS),
    chains=("i4", 64 * MAX_GRID_CELLS),  # the first link, by bit of a type mask and then by cell
    links=(LINK, MAX_LINKS),
    terrain=(SPRITE, MAX_PIECES),
)

Rules = Annotated[Any, record_type(RULES)]
World = Annotated[Any, record_type(WORLD)]
Sprite = Annotated[Any, record_type(SPRITE)]
Kind = Annotated[Any, record_type(KIND)]
Rule = Annotated[Any, record_type(RULE)]
Interaction = Annotated[Any, record_type(INTERACTION)]
Cell = Annotated[Any, record_type(CELL)]
Footprint = Annotated[Any, record_type(FOOTPRINT)]
Timer = Annotated[Any, overlay_type(TIMER)]
Numbers = Annotated[Any, overlay_type(NUMBERS)]
Pursuit = Annotated[Any, overlay_type(PURSUIT)]
