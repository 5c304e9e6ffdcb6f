"""Laying and raising the pieces of twin types, which `terrain.py` describes."""

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.cells import link_terrain, locate
from hyperheur.engine.layout import TERRAIN, Kind, Rule, Rules, World
from hyperheur.engine.lifetime import hard_kill, place_hash
from hyperheur.engine.pool import bit, copy_sprite


@inlined
def _piece_count(kind: Kind) -> int:
    return int(kind.last_piece - kind.first_piece)


@kernel
def lay_twin(rules: Rules, kind: Kind) -> None:
    """Call it once the level's own pieces are in place."""
    original = rules.kinds[kind.original]
    kind.last_piece = kind.first_piece + _piece_count(original)
    for index in range(_piece_count(original)):
        number, placed = kind.first_piece + index, rules.terrain[original.first_piece + index]
        piece = rules.terrain[number]
        copy_sprite(piece, kind.prototype)
        piece.handle, piece.id, piece.health = TERRAIN + number, placed.id, placed.health
        piece.x = piece.last_x = placed.x
        piece.y = piece.last_y = placed.y
        locate(rules, piece)
        for each in (number, original.first_piece + index):
            rules.twinned[each >> 6] |= bit(each)
        if kind.interests:
            link_terrain(rules, piece)


@inlined
def _is_all_doomed(rules: Rules, world: World, sprite_type: int) -> bool:
    """Whether the type has all its pieces and no other sprite, each on the kill list, and nothing pursues them."""
    kind, group, doomed = rules.kinds[sprite_type], world.groups[sprite_type], 0
    for number in range(kind.first_piece, kind.last_piece):
        doomed += rules.terrain[number].doomed
    return bool(doomed == group.count == _piece_count(kind) and not kind.is_pursued)


@kernel
def swap_twins(rules: Rules, world: World, rule: Rule, listed: int) -> int:
    """Of the rule's stype, so many are listed in `work.found`. Returns how many of the first have been transformed.

    Ages and ids follow from the pieces' order only if all of the old type's stand, and none of the new type stays.
    """
    old, new, group = rules.kinds[rule.stype], rules.kinds[rule.stype_to], world.groups[rule.stype_to]
    count = _piece_count(old)
    if not 0 < count <= listed or rules.work.found[count - 1] != TERRAIN + old.last_piece - 1:
        return 0
    if not new.can_be_made or world.total + count > rules.sprite_cap:
        return 0
    if group.count and not (rule.has_last_word and _is_all_doomed(rules, world, rule.stype_to)):
        return 0
    for index in range(count):
        piece, number = rules.terrain[old.first_piece + index], new.first_piece + index
        if group.count:  # It was transformed earlier in this tick, and now stands for its own successor.
            rules.terrain[number].doomed = False
        else:
            world.standing[number >> 6] |= bit(number)
            group.razed -= place_hash(piece)
        hard_kill(rules, world, piece)
    group.count, group.raised_id = count, world.next_id
    world.next_id += count
    world.total += count
    rules.work.counts_changed |= new.is_counted
    rules.work.is_entangled = True  # A solo would see the terrain as it was.
    return count
