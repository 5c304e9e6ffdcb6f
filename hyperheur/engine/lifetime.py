"""Creating, converting and killing sprites."""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import lowest_bit, rarely, usually
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.grid import take_note
from hyperheur.engine.layout import NONE, TERRAIN, VANISHED, Rules, Sprite, World
from hyperheur.engine.pool import (
    append_to_group,
    bit,
    copy_sprite,
    held,
    pursuit_in,
    release_slot,
    set_held,
    take_slot,
)


@inlined
def has_rival(rules: Rules, world: World, sprite_type: int) -> bool:
    """Whether the singleton rule forbids another sprite of this type."""
    rivals = rules.kinds[sprite_type].rivals
    count = 0
    for index in range(rivals.start, rivals.stop):
        count += world.groups[rules.listed[index]].count
    return count > 0


@inlined
def enrol(rules: Rules, world: World, sprite: Sprite, handle: int, sprite_type: int, x: int, y: int) -> None:
    copy_sprite(sprite, rules.kinds[sprite_type].prototype)
    sprite.handle, sprite.id = handle, world.next_id
    sprite.x = sprite.last_x = x
    sprite.y = sprite.last_y = y
    group = world.groups[sprite_type]
    if rarely(not group.made):
        group.made = True
        sprite.last_w = sprite.last_h = rules.block
    group.count += 1
    world.next_id += 1
    world.total += 1
    rules.work.counts_changed |= rules.kinds[sprite_type].is_counted


@kernel
def create_regardless(rules: Rules, world: World, sprite_type: int, x: int, y: int) -> int:
    """As `create`, but past the singleton rule."""
    if rarely(not rules.kinds[sprite_type].can_be_made or world.total > rules.sprite_cap):
        return NONE
    enters_scene = rules.work.is_steering & (rules.shot_types & bit(sprite_type) == 0)
    rules.work.is_entangled |= enters_scene | rules.kinds[sprite_type].is_avatar
    handle = NONE if rarely(enters_scene & rules.work.is_solo) else take_slot(world)
    if handle == NONE:
        return NONE
    enrol(rules, world, world.sprites[handle], handle, sprite_type, x, y)
    append_to_group(world, world.sprites[handle])
    take_note(rules, world, world.sprites[handle], True)
    return handle


@kernel
def create(rules: Rules, world: World, sprite_type: int, x: int, y: int) -> int:
    """The new sprite's handle, or NONE if it is refused."""
    if sprite_type == NONE or has_rival(rules, world, sprite_type):
        return NONE
    return create_regardless(rules, world, sprite_type, x, y)


@kernel
def hard_kill(rules: Rules, world: World, sprite: Sprite) -> None:
    """Put even an avatar on the kill list; but the game cannot do without the current one, which only dies."""
    if rarely(sprite.handle == world.avatar):
        _mark_dead(rules, world, sprite)
    elif sprite.handle != NONE:
        # Java's running total drops once for each entry, so twice for a sprite killed twice.
        rules.work.kills += 1
        rules.work.doomed_types |= bit(sprite.type)
        if sprite.handle >= TERRAIN and not sprite.doomed:
            rules.work.doomed_pieces[rules.work.doomed_piece_count] = sprite.handle - TERRAIN
            rules.work.doomed_piece_count += 1
        elif not sprite.doomed:
            rules.work.doomed_counts[sprite.type] += 1
        sprite.doomed = True


@inlined
def kill(rules: Rules, world: World, sprite: Sprite) -> None:
    if rules.kinds[sprite.type].is_avatar:
        _mark_dead(rules, world, sprite)
    else:
        hard_kill(rules, world, sprite)


@inlined
def _mark_dead(rules: Rules, world: World, avatar: Sprite) -> None:
    if not avatar.dead:
        avatar.dead = rules.work.counts_changed = True
        world.groups[avatar.type].dead += 1


@kernel
def succeed(rules: Rules, world: World, old: Sprite, new: Sprite) -> None:
    """Let `new` take the place, the resources and any control of `old`, which goes."""
    new.last_x, new.last_y, new.last_w, new.last_h = old.last_x, old.last_y, old.last_w, old.last_h
    if old.purse != NONE:
        for resource in range(rules.type_count):
            if held(rules, world, old, resource) > 0:
                set_held(rules, world, new, resource, held(rules, world, old, resource))
    if rules.kinds[old.type].is_avatar and rules.kinds[new.type].is_avatar:
        world.avatar = new.handle
        hard_kill(rules, world, old)
    else:
        kill(rules, world, old)


@inlined
def place_hash(piece: Sprite) -> int:
    return scramble((piece.x << 32) + piece.y + 1) >> 32


@inlined
def clean_up(rules: Rules, world: World) -> None:
    """Apply the kill list."""
    work = rules.work
    for index in range(work.doomed_piece_count):
        number = work.doomed_pieces[index]
        piece = rules.terrain[number]
        if piece.doomed:  # `swap_twins` may have raised it again.
            piece.doomed = False
            world.terrain_key ^= scramble(number + 1)
            world.standing[number >> 6] &= ~bit(number)
            world.groups[piece.type].razed += place_hash(piece)
            _retire(rules, world, piece)
    while work.doomed_types:
        sprite_type = lowest_bit(work.doomed_types)
        while sprite_type < rules.type_count:
            _sweep_group(rules, world, sprite_type)
            sprite_type += 64
        work.doomed_types &= work.doomed_types - 1
    world.total -= work.kills
    work.kills = work.doomed_piece_count = 0


@inlined
def _sweep_group(rules: Rules, world: World, sprite_type: int) -> None:
    group = world.groups[sprite_type]
    handle, survivor, left = group.head, NONE, rules.work.doomed_counts[sprite_type]
    rules.work.doomed_counts[sprite_type] = 0
    while left:
        sprite = world.sprites[handle]
        following = sprite.next
        if sprite.doomed:
            if survivor == NONE:
                group.head = following
            else:
                world.sprites[survivor].next = following
            _retire(rules, world, sprite)
            release_slot(world, sprite.purse)
            release_slot(world, sprite.memory)
            release_slot(world, handle)
            left -= 1
        else:
            survivor = handle
        handle = following
    if handle == NONE:
        group.tail = survivor
        world.pooled &= ~(bit(sprite_type) * (survivor == NONE) & rules.exact_bits)


@kernel
def _retire(rules: Rules, world: World, sprite: Sprite) -> None:
    world.groups[sprite.type].count -= 1
    world.groups[sprite.type].dead -= sprite.dead
    rules.work.counts_changed |= rules.kinds[sprite.type].is_counted
    if usually(not rules.kinds[sprite.type].is_pursued):
        return
    # Its pursuers go on to the place where it vanished.
    for pursuer_type in range(rules.type_count):
        handle = world.groups[pursuer_type].head if rules.kinds[pursuer_type].pursues else NONE
        while handle != NONE:
            pursuer = world.sprites[handle]
            if pursuer.memory != NONE and pursuit_in(world, pursuer.memory).target == sprite.handle:
                pursuit = pursuit_in(world, pursuer.memory)
                pursuit.target, pursuit.x, pursuit.y = VANISHED, sprite.x, sprite.y
                pursuit.w, pursuit.h = sprite.w, sprite.h
            handle = pursuer.next
