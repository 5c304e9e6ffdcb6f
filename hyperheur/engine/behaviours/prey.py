"""What a chaser may go for, and which way that is. The chasers of one type share one listing of their prey."""

import numpy as np

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.java_random import next_int, spare_double
from hyperheur.engine.layout import NONE, Kind, Rules, Sprite, World
from hyperheur.engine.movement import EAST, NO_DIRECTION, NORTH, SOUTH, WEST
from hyperheur.engine.pool import family_count, list_family, list_group, sprite_of

NO_LIMIT = -1
_MANY = 16
_UNSEEN = 1 << 62
_FAR = 1 << 30  # keeps the square of a distance within 64 bits


@kernel
def _list(rules: Rules, world: World, chaser: Sprite, prey_type: int, with_family: bool) -> None:
    work = rules.work
    count = list_group(rules, world, prey_type, 0)
    if with_family or count == 0:
        count = list_family(rules, world, prey_type, count)
    for index in range(count):
        prey = sprite_of(rules, world, work.found[index])
        work.prey[index], work.prey_x[index], work.prey_y[index] = prey.handle, prey.x, prey.y
    # Prey that includes the chaser's own type moves between one chaser and the next.
    work.prey_count, work.prey_type = count, prey_type if rules.ranks[prey_type, chaser.type] == NONE else NONE


@inlined
def list_prey(rules: Rules, world: World, kind: Kind, chaser: Sprite) -> None:
    if rules.work.prey_type != kind.stype:
        _list(rules, world, chaser, kind.stype, False)


@kernel
def list_alternate_prey(rules: Rules, world: World, kind: Kind, chaser: Sprite) -> None:
    names = kind.stype1_list
    total = 0
    for index in range(names.start, names.stop):
        total += family_count(rules, world, rules.listed[index], False)
    if total == 0:
        rules.work.prey_count, rules.work.prey_type = 0, NONE
        return
    prey_type = rules.listed[names.start + int(spare_double(world) * (names.stop - names.start))]
    if rules.work.prey_type != prey_type:
        # The type's own group is listed twice, which doubles the bound of the draws that follow.
        _list(rules, world, chaser, prey_type, True)


@inlined
def _is_ahead(heading: int, dx: int, dy: int) -> bool:
    in_column = dx == 0 and ((heading == NORTH and dy <= 0) or (heading == SOUTH and dy >= 0))
    return in_column or (dy == 0 and ((heading == WEST and dx <= 0) or (heading == EAST and dx >= 0)))


@inlined
def _gap(rules: Rules, chaser: Sprite, index: int, euclidean: bool, by_sight: bool) -> int:
    """The Manhattan distance to one of the prey, or the square of the Euclidean."""
    dx, dy = rules.work.prey_x[index] - chaser.x, rules.work.prey_y[index] - chaser.y
    if by_sight and not _is_ahead(chaser.heading, dx, dy):
        return _UNSEEN
    return min(abs(dx), _FAR) ** 2 + min(abs(dy), _FAR) ** 2 if euclidean else abs(dx) + abs(dy)


@inlined
def _short_gap(rules: Rules, chaser: Sprite, index: int) -> int:
    dx, dy = np.int32(rules.work.prey_x[index] - chaser.x), np.int32(rules.work.prey_y[index] - chaser.y)
    return int(np.int32(abs(dx) + abs(dy)))


@kernel
def _bracket_nearest(rules: Rules, chaser: Sprite) -> tuple[int, int]:
    """The range of indices that holds the nearest prey on the grid. 32-bit numbers let the loops be vectorised."""
    count = rules.work.prey_count
    least, first, last = np.int32(_FAR), np.int32(count), np.int32(0)
    for index in range(count):
        least = min(least, np.int32(_short_gap(rules, chaser, index)))
    for index in range(count):
        is_nearest = np.int32(_short_gap(rules, chaser, index)) == least
        first = min(first, np.int32(index) if is_nearest else count)
        last = max(last, np.int32(index) if is_nearest else np.int32(0))
    return int(first), int(last) + 1


@inlined
def find_nearest(rules: Rules, kind: Kind, chaser: Sprite, by_sight: bool, reach: int) -> int:
    """Put the indices of the prey at the least distance into `work.found`, if that is in reach; returns how many."""
    euclidean, count = kind.physicstype, rules.work.prey_count
    start, stop = (0, count) if count < _MANY or euclidean or by_sight else _bracket_nearest(rules, chaser)
    least = _UNSEEN
    for index in range(start, stop):
        least = min(least, _gap(rules, chaser, index, euclidean, by_sight))
    if least == _UNSEEN or (reach >= 0 and least > (reach * reach if euclidean else reach)):
        return 0
    nearest = 0
    for index in range(start, stop):
        if _gap(rules, chaser, index, euclidean, by_sight) == least:
            rules.work.found[nearest] = index
            nearest += 1
    return nearest


@inlined
def pick_option(rules: Rules, world: World, chaser: Sprite, nearest: int, fleeing: bool) -> int:
    """A random direction among those that lead towards (or away from) one of the nearest prey; or NO_DIRECTION."""
    work, options = rules.work, 0
    for index in range(nearest):
        dx, dy = work.prey_x[work.found[index]] - chaser.x, work.prey_y[work.found[index]] - chaser.y
        for direction, gains in ((NORTH, dy < 0), (WEST, dx < 0), (SOUTH, dy > 0), (EAST, dx > 0)):
            work.options[options] = direction
            options += gains != fleeing
    return int(work.options[next_int(world, options)]) if options else NO_DIRECTION
