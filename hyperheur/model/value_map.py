"""An evaluator's value with the avatar placed on each cell, and all else left as it is."""

from typing import Annotated, Any

import numpy as np

from hyperheur.compiling.jit import Block, Entry
from hyperheur.compiling.record_types import record, record_type
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward import evaluate
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import UNLIMITED
from hyperheur.model.records import EvaluatorRecord, Model, world_in
from hyperheur.vgdl.limits import MAX_CELLS

_PLACES = record(count="i8", x=("i4", MAX_CELLS), y=("i4", MAX_CELLS), values=("f8", MAX_CELLS))
Places = Annotated[Any, record_type(_PLACES)]


class ValueMap:
    """`cells` has the column and row of each place."""

    def __init__(self, model: ForwardModel, cells: np.ndarray[Any, Any], block_size: int) -> None:
        self.cells = cells
        self._model, self._places = model, Block(_PLACES)
        places, count = self._places.record, len(self.cells)
        places["count"] = count
        places["x"][:count], places["y"][:count] = self.cells.T * block_size
        _value_places.load()

    def values(self, evaluator: Evaluator) -> np.ndarray[Any, Any]:
        """In the state that the model has observed."""
        self._model.run(_value_places, UNLIMITED, evaluator.address, self._places.address)
        return self._places.record["values"][: len(self.cells)].copy()


@Entry
def _value_places(model: Model, evaluator: EvaluatorRecord, places: Places) -> None:
    world = world_in(model.root)
    avatar = world.sprites[world.avatar]
    x, y = avatar.x, avatar.y
    for index in range(places.count):
        avatar.x, avatar.y = places.x[index], places.y[index]
        places.values[index] = evaluate(model, evaluator, model.root)
    avatar.x, avatar.y = x, y
