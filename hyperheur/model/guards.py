"""The checks on the numbers that a user's template passes to observations, or hands on to other members."""

import math
from typing import Annotated

from hyperheur.compiling.jit import Guard, inlined, kernel
from hyperheur.engine.layout import MAX_HANDLES, MOVABLE, NONE, TERRAIN
from hyperheur.engine.pool import is_standing
from hyperheur.model.records import ACTION_COUNT, MAX_LIST_LENGTH, List, View, model_of, rules_of, world_of

NOBODY = NONE


@inlined
def is_in_play(view: View, sprite: int) -> bool:
    """Whether a number is the handle of a visible sprite in this state."""
    rules, world = rules_of(view), world_of(view)
    if 0 <= sprite < world.used_slots:
        slot = world.sprites[sprite]
        if slot.handle != sprite or slot.doomed or not 0 <= slot.type < rules.type_count:
            return False
        return bool(model_of(view).is_visible[slot.type] or sprite == world.avatar)
    piece = sprite - TERRAIN
    is_piece = 0 <= piece < 64 * rules.standing_words and is_standing(world, piece)
    return bool(is_piece and model_of(view).is_visible[rules.terrain[piece].type])


@inlined
def require_sprite(view: View, sprite: int) -> None:
    if sprite != NOBODY and not is_in_play(view, sprite):
        raise ValueError("a number is used as a sprite, but it is no sprite of that state; see first_of and is_in_play")


@inlined
def require_numbers(values: List) -> None:
    if not 0 <= values.count <= MAX_LIST_LENGTH:
        raise ValueError("it changed a list's count; fill a list with append")


@kernel
def require_sprites(view: View, sprites: List) -> None:
    require_numbers(sprites)
    for sprite in sprites.items:
        require_sprite(view, int(sprite) if sprite == math.floor(sprite) else MAX_HANDLES)


@inlined
def _require_type(view: View, sprite_type: int) -> None:
    if not NOBODY <= sprite_type < rules_of(view).type_count:
        raise ValueError("a number is used as a sprite type, but it is not from 0 to below type_count")


@inlined
def _require_category(view: View, category: int) -> None:
    if not 0 <= category <= MOVABLE:
        raise ValueError("a number is used as a category, but it is none")


@inlined
def _require_move(future: View, action: int) -> None:
    if not future.is_future or not 0 <= action < ACTION_COUNT:
        raise ValueError("advance needs a view from imagine, and the value of an Action")


@inlined
def require_room(out: List, value: float) -> None:
    if not 0 <= out.count < MAX_LIST_LENGTH:
        raise ValueError(_FULL_LIST)


_FULL_LIST = f"its list is over the limit of {MAX_LIST_LENGTH:,} items"
Handle = Annotated[int, Guard(require_sprite)]
TypeNumber = Annotated[int, Guard(_require_type)]
CategoryNumber = Annotated[int, Guard(_require_category)]
ImaginedAction = Annotated[int, Guard(_require_move)]
