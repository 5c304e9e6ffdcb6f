"""The types of the strongly typed trees, and the annotations by which templates and operators name them."""

import copyreg
import zlib
from typing import Annotated, Any

from hyperheur.model.records import List

CATEGORY_NAMES = ("avatars", "resources", "portals", "npcs", "immovables", "shots", "movables")
CORNER_NAMES = ("top_left", "top_right", "bottom_left", "bottom_right")


class GPType(type):
    """DEAP's crossover picks from a set of types, so they hash by name to be ordered alike in every process."""

    def __hash__(cls) -> int:
        return zlib.crc32(cls.__name__.encode())

    def __repr__(cls) -> str:
        return cls.__name__


GP_TYPES: dict[str, Any] = {}


def _gp_type(name: str) -> Any:
    return GP_TYPES.setdefault(name, GPType(name, (), {}))


copyreg.pickle(GPType, lambda kind: (_gp_type, (kind.__name__,)))

# A Measure is read off the game. Weighting it makes a Number, which operators combine and which a tree returns.
NUMBER, MEASURE, BOOL = map(_gp_type, ("Number", "Measure", "Bool"))
NUMBERS, OBJECT, OBJECTS = map(_gp_type, ("Numbers", "Object", "Objects"))
WEIGHT, SPRITE_TYPE, CATEGORY, CORNER = map(_gp_type, ("Weight", "SpriteType", "Category", "Corner"))
RADIUS, STEPS, RANK, AMOUNT = map(_gp_type, ("Radius", "Steps", "Rank", "Amount"))

LIST_TYPES = (NUMBERS, OBJECTS)
COUNTING_TYPES = (RADIUS, STEPS, RANK, AMOUNT)
CONSTANT_TYPES = (WEIGHT, SPRITE_TYPE, CATEGORY, CORNER, *COUNTING_TYPES)
NAMES_OF_VALUES = {CATEGORY: CATEGORY_NAMES, CORNER: CORNER_NAMES}
MAX_COUNT = 1000

OUTPUT = "output"  # marks the list that a function fills

Measure = Annotated[float, MEASURE]
Weight = Annotated[float, WEIGHT]
Object = Annotated[int, OBJECT]
SpriteType = Annotated[int, SPRITE_TYPE]
Category = Annotated[int, CATEGORY]
Corner = Annotated[int, CORNER]
Radius = Annotated[int, RADIUS]
Steps = Annotated[int, STEPS]
Rank = Annotated[int, RANK]
Amount = Annotated[int, AMOUNT]
Numbers = Annotated[List, NUMBERS]
Objects = Annotated[List, OBJECTS]
NumbersOut = Annotated[List, NUMBERS, OUTPUT]
ObjectsOut = Annotated[List, OBJECTS, OUTPUT]
