"""Any VGDL game as a Gymnasium environment. Importing this module registers `hyperheur/VGDL-v0`."""

from typing import Any

import numpy as np

from hyperheur.engine.game import State, load_game
from hyperheur.errors import HyperheurError
from hyperheur.vgdl.actions import Action
from hyperheur.vgdl.library import Location
from hyperheur.views.board import Board
from hyperheur.views.pictures import Painter

try:
    import gymnasium
except ImportError as error:
    raise ImportError("hyperheur.gym needs Gymnasium: install hyperheur with its `gym` extra") from error

Grid = np.ndarray[Any, np.dtype[np.uint8]]

_SEED_BOUND = 2**31


class VGDLEnv(gymnasium.Env[Grid, np.int64]):
    """An observation is [row, column, type]: 1 where a visible sprite of that type has its centre in that cell.

    Action n is `actions[n]`. The reward is the change of score. `reset(seed=n)` plays as seed n does in Java.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 25}  # noqa: RUF012

    def __init__(
        self,
        game: Location = "vault",
        level: int | Location = 0,
        games: Location | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise HyperheurError(f"render_mode must be rgb_array, ansi or None, not {render_mode!r}")
        self.game, self.render_mode = load_game(game, level, games=games), render_mode
        self._state = self.game.start()
        self._visible = np.array([not kind.values["hidden"] for kind in self.game.description.types], np.uint8)
        self._painter, self._board = Painter(self.game), Board(self.game)

        # An avatar can turn into one with other actions, so the space holds those of every type that it can become.
        reachable = {self._state.avatar.type, *self.game.description.products()}
        classes = [self.game.description.types[number].sprite_class for number in reachable]
        self.actions = tuple(sorted({Action.NIL}.union(*(each.actions or () for each in classes if each))))
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self._shape = (self.game.rows, self.game.columns, len(self.game.type_names))
        self.observation_space = gymnasium.spaces.Box(0, 1, self._shape, np.uint8)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Grid, dict[str, Any]]:
        super().reset(seed=seed)
        return self.restore_state(self.game.start(int(self.np_random.integers(_SEED_BOUND)) if seed is None else seed))

    def step(self, action: np.int64 | int) -> tuple[Grid, float, bool, bool, dict[str, Any]]:
        """A game's time limit is one of its rules, so an episode terminates and is never truncated."""
        if not 0 <= action < len(self.actions):
            raise ValueError(f"an action must be from 0 to {len(self.actions) - 1}, not {action!r}")
        before = self._state.score
        self._state.advance(self.actions[action])
        return self._grid(), self._state.score - before, self._state.outcome is not None, False, self._info()

    def save_state(self) -> State:
        """The state, its generator included. It can be pickled."""
        return self._state.copy()

    def restore_state(self, state: State) -> tuple[Grid, dict[str, Any]]:
        """Go on from a saved state; returns what `reset` does."""
        if [source.text for source in state.game.sources] != [source.text for source in self.game.sources]:
            raise HyperheurError("this state was saved from another game or level")
        self._state = State(self.game, state.packed)
        return self._grid(), self._info()

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return np.array(self._painter.paint(self._state))
        return self._board.picture(self._state).plain + "\n" if self.render_mode == "ansi" else None

    def _grid(self) -> Grid:
        sprites, block = np.asarray(self._state.sprites()), self.game.block_size
        rows, columns = (sprites["y"] + block // 2) // block, (sprites["x"] + block // 2) // block
        inside = (rows >= 0) & (rows < self.game.rows) & (columns >= 0) & (columns < self.game.columns)
        grid, types = np.zeros(self._shape, np.uint8), sprites["type"][inside]
        grid[rows[inside], columns[inside], types] = self._visible[types]
        return grid

    def _info(self) -> dict[str, Any]:
        return {"tick": self._state.tick, "score": self._state.score, "outcome": self._state.outcome or "playing"}


gymnasium.register("hyperheur/VGDL-v0", entry_point="hyperheur.gym:VGDLEnv")
