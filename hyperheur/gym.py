"""Any VGDL game as a Gymnasium environment. Importing this module registers `hyperheur/VGDL-v0`."""

from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np

from hyperheur.engine.game import Game, State, load_game
from hyperheur.errors import HyperheurError
from hyperheur.vgdl.actions import Action
from hyperheur.vgdl.library import Location, find_game, find_level, read_source
from hyperheur.views.pictures.painter import Painter
from hyperheur.views.terminal.board import Board

try:
    import gymnasium
except ImportError as error:
    raise ImportError("hyperheur.gym needs Gymnasium: install hyperheur with its `gym` extra") from error

Grid = np.ndarray[Any, np.dtype[np.uint8]]

_SEED_BOUND = 2**31
_load = lru_cache(maxsize=8)(Game)  # Cached, since a user may change level at every reset.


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
        self.render_mode = render_mode
        self._path = find_game(game, games).absolute()
        self._use(load_game(game, level, games=games))
        self.actions, self._shape = _actions_of(self.game), self.game._planes.shape
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self.observation_space = gymnasium.spaces.Box(0, 1, self._shape, np.uint8)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Grid, dict[str, Any]]:
        """The one option, `level`, changes the level for this episode and those after it."""
        if unknown := [name for name in options or () if name != "level"]:
            raise HyperheurError(f"reset has no option {unknown[0]!r}; its only option is 'level'")
        if options:
            self._use(self._other_level(options["level"]))
        super().reset(seed=seed)
        return self.restore_state(self.game.start(int(self.np_random.integers(_SEED_BOUND)) if seed is None else seed))

    def step(self, action: np.int64 | int) -> tuple[Grid, float, bool, bool, dict[str, Any]]:
        """The game's own endings, its Timeout among them, terminate an episode. GVGAI's cap on ticks truncates it."""
        if not 0 <= action < len(self.actions):
            raise ValueError(f"an action must be from 0 to {len(self.actions) - 1}, not {action!r}")
        state, before = self._state, self._state.score
        state.advance(self.actions[action])
        info = self._info()
        is_over = info["outcome"] != "playing"
        truncated = is_over and state.capped
        return state._planes(), info["score"] - before, is_over and not truncated, truncated, info

    def save_state(self) -> State:
        """The state, its generator included. It can be pickled."""
        return self._state.copy()

    def restore_state(self, state: State) -> tuple[Grid, dict[str, Any]]:
        """Go on from a saved state; returns what `reset` does."""
        if [source.text for source in state.game.sources] != [source.text for source in self.game.sources]:
            raise HyperheurError("this state was saved from another game or level")
        self._state = State(self.game, state.packed)
        return self._state._planes(), self._info()

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return np.array(self._painter.paint(self._state))
        return self._board.picture(self._state).plain + "\n" if self.render_mode == "ansi" else None

    def _use(self, game: Game) -> None:
        self.game, self._state = game, game.start()
        self._painter, self._board = Painter(game), Board(game)

    def _other_level(self, level: object) -> Game:
        """The game on another level, which must fit the spaces: they are fixed for the environment's life."""
        if isinstance(level, bool) or not isinstance(level, int | np.integer | str | PathLike):
            raise HyperheurError(f"level must be a number or a file, not {level!r}")
        path = find_level(self._path, int(level) if isinstance(level, np.integer) else level)
        game = _load(self.game.sources[0], read_source(path))
        advice = "Make another environment for it."
        if (shape := game._planes.shape) != self._shape:
            raise HyperheurError(f"level {level} has the shape {shape}, not this environment's {self._shape}. {advice}")
        if not set(_actions_of(game)) <= set(self.actions):
            raise HyperheurError(f"level {level} has an avatar with actions that this environment lacks. {advice}")
        return game

    def _info(self) -> dict[str, Any]:
        score, tick, outcome = self._state._standing()
        return {"tick": tick, "score": score, "outcome": outcome or "playing"}


def _actions_of(game: Game) -> tuple[Action, ...]:
    """An avatar can turn into one with other actions, so these are of every type that it can become."""
    reachable = {game.start().avatar.type, *game.description.products()}
    classes = [game.description.types[number].sprite_class for number in reachable]
    return tuple(sorted({Action.NIL}.union(*(each.actions or () for each in classes if each))))


gymnasium.register("hyperheur/VGDL-v0", entry_point="hyperheur.gym:VGDLEnv")
