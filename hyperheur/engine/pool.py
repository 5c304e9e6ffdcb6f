"""Finding sprites by handle and by type, and lending out the world's slots."""

from hyperheur.compiling.intrinsics import address_of, copy_bytes, lowest_bit, rarely, record_at
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import (
    FROM_AVATAR,
    MAX_SLOTS,
    MOVABLE,
    NONE,
    POOL_FULL,
    SPRITE,
    TERRAIN,
    Numbers,
    Pursuit,
    Rules,
    Sprite,
    Timer,
    World,
)

_timer_at, _numbers_at, _pursuit_at = record_at(Timer), record_at(Numbers), record_at(Pursuit)
_SPRITE_SIZE = SPRITE.itemsize


@inlined
def bit(number: int) -> int:
    return 1 << (number & 63)


@inlined
def sprite_of(rules: Rules, world: World, handle: int) -> Sprite:
    return rules.terrain[handle - TERRAIN] if handle >= TERRAIN else world.sprites[handle]


@inlined
def reach_for(rules: Rules, world: World, handle: int) -> Sprite:
    """How an effect or a behaviour takes hold of a sprite that it was not given."""
    rules.work.is_entangled |= handle == world.avatar
    return sprite_of(rules, world, handle)


@inlined
def id_of(rules: Rules, world: World, sprite: Sprite) -> int:
    """GVGAI's id. That in a piece's record only gives its age, once its type has been raised in play."""
    first = world.groups[sprite.type].raised_id
    is_raised = first and sprite.handle >= TERRAIN
    return int(first + sprite.handle - TERRAIN - rules.kinds[sprite.type].first_piece if is_raised else sprite.id)


@inlined
def sprite_category(rules: Rules, sprite: Sprite) -> int:
    """GVGAI's category: that of its type, but for a movable that the avatar made."""
    category = rules.kinds[sprite.type].category
    return FROM_AVATAR if category == MOVABLE and sprite.from_avatar else int(category)


@inlined
def is_standing(world: World, piece: int) -> bool:
    return bool(world.standing[piece >> 6] & bit(piece))


@inlined
def _first_from_piece(rules: Rules, world: World, sprite_type: int, piece: int) -> int:
    while piece < rules.kinds[sprite_type].last_piece:
        word = world.standing[piece >> 6] >> (piece & 63)
        if word:
            return int(TERRAIN + piece + lowest_bit(word))
        piece = (piece | 63) + 1
    return int(world.groups[sprite_type].head)


@inlined
def oldest(rules: Rules, world: World, sprite_type: int) -> int:
    """The handle that starts a group, or NONE. Terrain is older than any pool sprite of its type."""
    return _first_from_piece(rules, world, sprite_type, rules.kinds[sprite_type].first_piece)


@inlined
def younger(rules: Rules, world: World, sprite: Sprite) -> int:
    """The next handle in the sprite's group, or NONE."""
    if sprite.handle < TERRAIN:
        return int(sprite.next)
    return _first_from_piece(rules, world, sprite.type, sprite.handle - TERRAIN + 1)


@kernel
def list_group(rules: Rules, world: World, sprite_type: int, count: int) -> int:
    """Append a group's handles to the first `count` of `work.found`; returns the new count."""
    kind = rules.kinds[sprite_type]
    for word in range(kind.first_piece >> 6, (kind.last_piece + 63) >> 6):
        pieces = world.standing[word]
        while pieces:
            rules.work.found[count] = TERRAIN + 64 * word + lowest_bit(pieces)
            count, pieces = count + 1, pieces & (pieces - 1)
    handle = world.groups[sprite_type].head
    while handle != NONE:
        rules.work.found[count] = handle
        count, handle = count + 1, reach_for(rules, world, handle).next
    rules.work.effort += count
    return count


@kernel
def list_family(rules: Rules, world: World, sprite_type: int, count: int) -> int:
    family = rules.kinds[sprite_type].family
    for index in range(family.start, family.stop):
        if world.groups[rules.listed[index]].count:
            count = list_group(rules, world, rules.listed[index], count)
    return count


@inlined
def family_count(rules: Rules, world: World, sprite_type: int, live_only: bool) -> int:
    """Sprites on the kill list always count; dead avatars do unless `live_only`."""
    family = rules.kinds[sprite_type].family
    count = 0
    for index in range(family.start, family.stop):
        group = world.groups[rules.listed[index]]
        count += group.count - (group.dead if live_only else 0)
    return count


@kernel
def variety(rules: Rules, world: World, sprite_type: int) -> int:
    """How many types of a family have sprites."""
    family = rules.kinds[sprite_type].family
    count = 0
    for index in range(family.start, family.stop):
        member = rules.listed[index]
        count += world.groups[member].count > 0 and family_count(rules, world, member, True) > 0
    return count


@inlined
def take_slot(world: World) -> int:
    """A free slot, or NONE after noting the fault."""
    slot = int(world.free_slot)
    if slot != NONE:
        world.free_slot = world.sprites[slot].next
    elif world.used_slots < MAX_SLOTS:
        slot = world.used_slots
        world.used_slots += 1
    else:
        world.fault = POOL_FULL
        return NONE
    world.sprites[slot].handle = NONE  # so that a timer in it is not taken for the sprite that was there
    return slot


@inlined
def release_slot(world: World, slot: int) -> None:
    if slot != NONE:
        world.sprites[slot].next = world.free_slot
        world.free_slot = slot


@inlined
def stir(rules: Rules, world: World, sprite: Sprite) -> None:
    """An effect has changed the sprite, so its next update must be worked out in full."""
    world.astir |= rules.kinds[sprite.type].update_bit
    sprite.is_cruising = False


@inlined
def append_to_group(world: World, sprite: Sprite) -> None:
    group = world.groups[sprite.type]
    if group.head == NONE:
        group.head = sprite.handle
    else:
        world.sprites[group.tail].next = sprite.handle
    group.tail = sprite.handle
    world.pooled |= bit(sprite.type)


@inlined
def copy_sprite(target: Sprite, source: Sprite) -> None:
    copy_bytes(address_of(target), address_of(source), _SPRITE_SIZE)


@inlined
def timer_in(world: World, slot: int) -> Timer:
    return _timer_at(address_of(world.sprites[slot]))


@inlined
def numbers_in(world: World, slot: int) -> Numbers:
    return _numbers_at(address_of(world.sprites[slot]))


@inlined
def pursuit_in(world: World, slot: int) -> Pursuit:
    return _pursuit_at(address_of(world.sprites[slot]))


@inlined
def held(rules: Rules, world: World, sprite: Sprite, resource: int) -> int:
    if sprite.purse == NONE or rules.kinds[resource].purse_index == NONE:
        return 0
    return int(numbers_in(world, sprite.purse).items[rules.kinds[resource].purse_index])


@kernel
def set_held(rules: Rules, world: World, sprite: Sprite, resource: int, amount: int) -> None:
    rules.work.is_entangled |= sprite.handle == world.avatar  # A purse is part of the scene.
    if rarely(rules.work.is_solo):
        return
    if sprite.purse == NONE:
        sprite.purse = take_slot(world)
        if sprite.purse == NONE:
            return
        for index in range(rules.resource_count):
            numbers_in(world, sprite.purse).items[index] = 0
    numbers_in(world, sprite.purse).items[rules.kinds[resource].purse_index] = amount


@inlined
def legal_actions(rules: Rules, world: World) -> int:
    """Bit n stands for action n; NIL is always among them."""
    return int(rules.kinds[world.sprites[world.avatar].type].actions) | 1
