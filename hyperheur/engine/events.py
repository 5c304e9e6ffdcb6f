"""GVGAI's events: the collisions in which the avatar, or a sprite that it made, takes part."""

from dataclasses import dataclass
from typing import Any

from hyperheur.compiling.intrinsics import rarely
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import BY_AVATAR, BY_SHOT, Rules, Sprite, World
from hyperheur.engine.pool import bit, id_of


@dataclass(frozen=True)
class Event:
    """One collision. The active sprite is the avatar or, with `from_avatar`, a sprite that it made."""

    tick: int  # of the state that was advanced
    from_avatar: bool
    active_type: int
    passive_type: int
    active_id: int
    passive_id: int
    x: int  # the active sprite's position after the effect, in pixels
    y: int


def logged_events(work: Any, tick: int) -> tuple[Event, ...]:
    """What a tick has logged in `rules.work`, in the order of GVGAI's history."""
    events = (Event(tick, *row) for row in work["events"][: work["event_count"]].tolist())
    return tuple(sorted(events, key=lambda event: (not event.from_avatar, event.passive_type, event.active_type)))


@inlined
def entangle(rules: Rules, own: Sprite) -> None:
    """Note that the avatar or one of its own shots has changed the scene."""
    is_shot = rules.shot_types & bit(own.type) != 0
    rules.work.shots_have_hit |= is_shot
    rules.work.is_entangled |= not is_shot


@inlined
def note_contact(rules: Rules, world: World, a: Sprite, b: Sprite) -> None:
    """A world keeps only which types the avatar and its shots have met. Whole events are logged on request."""
    if rules.own_types & bit(b.type):
        entangle(rules, b)
    if rules.kinds[a.type].is_avatar or a.from_avatar:
        active, passive = a, b
    elif rules.kinds[b.type].is_avatar or b.from_avatar:
        active, passive = b, a
    else:
        return
    if not active.from_avatar:
        world.touched[passive.type >> 6] |= bit(passive.type)
        rules.work.is_entangled |= active.handle != world.avatar
    elif rules.shot_types & bit(active.type):
        world.shot_at |= bit(passive.type)
    else:
        world.groups[passive.type].shot = True
    if rarely(rules.work.logs_events):
        _log_event(rules, world, active, passive)


@inlined
def contacts_of(world: World, sprite_type: int) -> int:
    """BY_AVATAR if the avatar has met the type, and BY_SHOT if one of its shots has."""
    by_avatar = world.touched[sprite_type >> 6] & bit(sprite_type) != 0
    by_shot = world.groups[sprite_type].shot | (world.shot_at & bit(sprite_type) != 0)
    return int(BY_AVATAR * by_avatar + BY_SHOT * by_shot)


@inlined
def forget_contacts(rules: Rules, world: World) -> None:
    for sprite_type in range(rules.type_count):
        world.touched[sprite_type >> 6], world.groups[sprite_type].shot = 0, False
    world.shot_at = world.scene_name = 0


@kernel
def _log_event(rules: Rules, world: World, active: Sprite, passive: Sprite) -> None:
    """GVGAI keeps only a tick's first event between two types."""
    work = rules.work
    for index in range(work.event_count):
        if work.events[index].active_type == active.type and work.events[index].passive_type == passive.type:
            return
    event = work.events[work.event_count]
    work.event_count += 1
    event.from_avatar = not rules.kinds[active.type].is_avatar
    event.active_type, event.passive_type = active.type, passive.type
    event.active_id, event.passive_id = active.id, id_of(rules, world, passive)
    event.x, event.y = active.x, active.y
