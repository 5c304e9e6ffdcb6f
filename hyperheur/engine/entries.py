"""What `Game` and `State` call. A state is held packed, and unpacked into the game's scratch world for each call."""

from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.intrinsics import call_at
from hyperheur.compiling.jit import Entry
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.cells import line_of, link_terrain, locate, tabulate_lines
from hyperheur.engine.copying import pack_world, unpack_world
from hyperheur.engine.java_random import reseed
from hyperheur.engine.layout import MAX_HANDLES, NONE, PLAYING, TERRAIN, Rules, World
from hyperheur.engine.lifetime import create, enrol, has_rival
from hyperheur.engine.pool import bit, held, id_of, list_group, sprite_category, sprite_of
from hyperheur.engine.timers import queue_timer
from hyperheur.engine.twins import lay_twin
from hyperheur.vgdl.limits import MAX_CELLS, MAX_INTERACTIONS, MAX_TYPES

SPRITE_ROW = np.dtype([("type", "i4"), ("x", "i4"), ("y", "i4"), ("category", "i4"), ("id", "i4")])
LISTING = record(
    count="i8",
    timer_count="i8",
    rows=(SPRITE_ROW, MAX_HANDLES),
    timers=("i4", (MAX_INTERACTIONS, 3)),
    amounts=("i4", MAX_TYPES),
)
Listing = Annotated[Any, record_type(LISTING)]
# The caller's array is only as large as its level needs.
Planes = Annotated[Any, record_type(record(marks=("u1", MAX_CELLS * MAX_TYPES)))]


@Entry
def load_level(rules: Rules, world: World, packed: World, listing: Listing) -> int:
    """Make the listed sprites and timers in a zeroed world; returns its packed size."""
    tabulate_lines(rules)
    world.terrain_key = 1
    world.avatar = world.free_slot = world.timers = NONE
    for sprite_type in range(rules.type_count):
        world.groups[sprite_type].head = world.groups[sprite_type].tail = NONE
    for index in range(listing.count):
        row = listing.rows[index]
        kind = rules.kinds[row.type]
        if not kind.last_piece:
            handle = create(rules, world, row.type, row.x, row.y)
            if kind.is_avatar:
                world.avatar = handle
        elif not has_rival(rules, world, row.type):
            number = kind.first_piece + world.groups[row.type].count
            enrol(rules, world, rules.terrain[number], TERRAIN + number, row.type, row.x, row.y)
            locate(rules, rules.terrain[number])
            world.standing[number >> 6] |= bit(number)
            if kind.interests:
                link_terrain(rules, rules.terrain[number])
    for sprite_type in range(rules.type_count):
        kind = rules.kinds[sprite_type]
        if kind.last_piece:  # The singleton rule may have refused some.
            kind.last_piece = kind.first_piece + world.groups[sprite_type].count
    for sprite_type in range(rules.type_count):
        if rules.kinds[sprite_type].original != NONE:
            lay_twin(rules, rules.kinds[sprite_type])
    for index in range(listing.timer_count):
        queue_timer(world, listing.timers[index, 0], listing.timers[index, 1], listing.timers[index, 2])
    return pack_world(rules, packed, world)


@Entry
def advance_packed(tick: int, rules: Rules, world: World, packed: World, source: World, action: int) -> int:
    """Returns the new packed size, or minus the fault."""
    unpack_world(rules, world, source)
    call_at(tick, rules, world, action)
    return -int(world.fault) if world.fault else pack_world(rules, packed, world)


@Entry
def log_events(tick: int, rules: Rules, world: World, source: World, action: int) -> int:
    """Play a tick for the events that it leaves in `rules.work`; returns the fault."""
    unpack_world(rules, world, source)
    rules.work.logs_events, rules.work.event_count = True, 0
    call_at(tick, rules, world, action)
    rules.work.logs_events = False
    return int(world.fault)


@Entry
def reseed_packed(packed: World, seed: int) -> None:
    reseed(packed, seed)


@Entry
def controlled_type(rules: Rules, world: World, source: World) -> int:
    """The type of the avatar, or NONE if there is nothing left to control."""
    unpack_world(rules, world, source)
    avatar = world.sprites[world.avatar]
    return NONE if avatar.dead or world.outcome != PLAYING else avatar.type


@Entry
def list_holdings(rules: Rules, world: World, source: World, listing: Listing) -> int:
    """How much the avatar holds of each type; returns its handle."""
    unpack_world(rules, world, source)
    for sprite_type in range(rules.type_count):
        listing.amounts[sprite_type] = held(rules, world, world.sprites[world.avatar], sprite_type)
    return int(world.avatar)


@Entry
def list_sprites(rules: Rules, world: World, source: World, listing: Listing, with_hidden: int) -> int:
    """List the sprites in play, by type and then by age; returns how many."""
    unpack_world(rules, world, source)
    listing.count = 0
    for sprite_type in range(rules.type_count):
        is_wanted = with_hidden or not rules.kinds[sprite_type].hidden
        for index in range(list_group(rules, world, sprite_type, 0) if is_wanted else 0):
            sprite = sprite_of(rules, world, rules.work.found[index])
            if not sprite.dead:
                row = listing.rows[listing.count]
                row.type, row.x, row.y = sprite_type, sprite.x, sprite.y
                row.category, row.id = sprite_category(rules, sprite), id_of(rules, world, sprite)
                listing.count += 1
    return int(listing.count)


@Entry
def mark_planes(rules: Rules, world: World, source: World, planes: Planes) -> None:
    """Mark, by row, column and type, the cell of each visible sprite's centre."""
    unpack_world(rules, world, source)
    for index in range(rules.rows * rules.columns * rules.type_count):
        planes.marks[index] = 0
    for sprite_type in range(rules.type_count):
        for index in range(0 if rules.kinds[sprite_type].hidden else list_group(rules, world, sprite_type, 0)):
            sprite = sprite_of(rules, world, rules.work.found[index])
            x, y = sprite.x + (rules.block >> 1), sprite.y + (rules.block >> 1)
            if 0 <= x <= rules.last_x and 0 <= y <= rules.last_y and not sprite.dead:
                cell = (line_of(rules, y) - 1) * rules.columns + line_of(rules, x) - 1
                planes.marks[cell * rules.type_count + sprite_type] = 1


@Entry
def unpack(rules: Rules, world: World, source: World) -> None:
    unpack_world(rules, world, source)
