"""A tree that Python can call."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hyperheur.displayable import Displayable
from hyperheur.engine.game import Game, State
from hyperheur.errors import HyperheurError
from hyperheur.model.level_memory import LevelMemory, situation_of
from hyperheur.model.observation import Observation
from hyperheur.runs.binding import used_types
from hyperheur.runs.records import TypeRecord
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.set_files import load_primitive_set, shipped_sets
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.vgdl.library import Location


class Heuristic(Displayable):
    """A tree for the levels of one game: calling it gives a state's value, and `str` its formula."""

    def __init__(
        self, formula: str, types: Sequence[TypeRecord], primitives: Location, binding: Mapping[str, str]
    ) -> None:
        name = os.fspath(primitives)
        self.primitives = name if name in shipped_sets() else str(Path(name).resolve())
        self.types, self.binding = list(types), dict(binding)
        catalogue, self._names = load_primitive_set(name).catalogue, tuple(each.name for each in types)
        self.tree = tree = parse_tree(formula, catalogue, self._names)
        tree.type_names = self._names
        self._formula, self._names_sprites = format_tree(tree, self._names), bool(used_types([tree]))
        self._evaluator = TreeEvaluator(catalogue, tree)
        self._checked_names: tuple[str, ...] = ()
        LevelMemory.prepare()

    def __call__(self, subject: Observation | State) -> float:
        memory, state, meter = situation_of(subject)
        if state.game.type_names is not self._checked_names:
            self._require_fit(state.game)
        return memory.value(self._evaluator, state, meter)

    def _require_fit(self, game: Game) -> None:
        if self._names_sprites and game.type_names != self._names:
            raise HyperheurError("the tree names the sprites of another game; move it with load_heuristic(tree, game)")
        self._checked_names = game.type_names

    def __str__(self) -> str:
        return self._formula

    def __repr__(self) -> str:
        return f"<Heuristic {self._formula}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Heuristic, (self._formula, self.types, self.primitives, self.binding)
