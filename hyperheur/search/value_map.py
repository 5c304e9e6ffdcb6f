"""A tree's value with the avatar placed on each cell, and all else left as it is."""

from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.jit import Block, Entry
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.copying import world_at
from hyperheur.model.forward_model import Simulator
from hyperheur.model.observation import UNLIMITED
from hyperheur.model.records import Context
from hyperheur.trees.program import evaluate
from hyperheur.vgdl.limits import MAX_CELLS

_PLACES = record(count="i8", x=("i4", MAX_CELLS), y=("i4", MAX_CELLS), values=("f8", MAX_CELLS))
Places = Annotated[Any, record_type(_PLACES)]


class ValueMap:
    """`cells` has the column and row of each place."""

    def __init__(self, simulator: Simulator, cells: np.ndarray[Any, Any], block_size: int) -> None:
        self.cells = cells
        self._simulator, self._places = simulator, Block(_PLACES)
        places, count = self._places.record, len(self.cells)
        places["count"] = count
        places["x"][:count], places["y"][:count] = self.cells.T * block_size
        _value_places.load()

    def values(self) -> np.ndarray[Any, Any]:
        """Of the tree that the simulator has loaded, in the state that it has observed."""
        _value_places.call(self._simulator.address, self._places.address)
        return self._places.record["values"][: len(self.cells)].copy()


@Entry
def _value_places(context: Context, places: Places) -> None:
    world = world_at(context.root)
    avatar = world.sprites[world.avatar]
    x, y = avatar.x, avatar.y
    context.call_limit = UNLIMITED
    for index in range(places.count):
        avatar.x, avatar.y = places.x[index], places.y[index]
        places.values[index] = evaluate(context, world)
    avatar.x, avatar.y = x, y
