"""`play --agent human`: the board, and keys turned into moves."""

import math
import time
from collections import deque
from itertools import groupby

from rich.console import Console
from rich.text import Text

from hyperheur.agents.human import FASTEST, HumanAgent
from hyperheur.engine.game import State
from hyperheur.runs.records import ChampionRecord, Episode, GenerationRecord, RunRecord
from hyperheur.vgdl.actions import Action
from hyperheur.views.looks import drawn_sprites, looks_of
from hyperheur.views.terminal.console import plain
from hyperheur.views.terminal.keyboard import ReadKeys
from hyperheur.views.terminal.watchers import LiveWatcher

_MOVES = {
    **dict.fromkeys(("up", "w"), Action.UP),
    **dict.fromkeys(("left", "a"), Action.LEFT),
    **dict.fromkeys(("down", "s"), Action.DOWN),
    **dict.fromkeys(("right", "d"), Action.RIGHT),
    **dict.fromkeys((".", "enter"), Action.NIL),
    "space": Action.USE,
}
_ARROWS = {Action.LEFT: "←", Action.UP: "↑", Action.DOWN: "↓", Action.RIGHT: "→"}
_FACING = {(-1, 0): "←", (0, -1): "↑", (0, 1): "↓", (1, 0): "→"}
_SPEED_STEPS = {"+": 1, "=": 1, "-": -1}
_IDLE_TICKS = 100  # watched to tell an action game from a puzzle
_MOST_QUEUED = 2  # moves under a running clock; with more, the avatar would lag behind the keys


class Quit(Exception):
    """The player has had enough."""


def moves_by_itself(start: State) -> bool:
    """Whether anything on the board changes while the avatar stands still."""
    state, looks = start.copy(), looks_of(start.game)
    first = drawn_sprites(state, looks).tolist()
    for _ in range(_IDLE_TICKS):
        state.advance(Action.NIL)
        if state.outcome or drawn_sprites(state, looks).tolist() != first:
            return not state.outcome
    return False


class Controls:
    """Each key is a tick, or the clock makes the ticks and keys steer. The clock waits for a level's first move."""

    def __init__(self, read_keys: ReadKeys, speed: int) -> None:
        self._read_keys, self.speed = read_keys, speed
        self._queued: deque[Action] = deque()
        self.begin_level(has_clock=False)

    def begin_level(self, has_clock: bool) -> None:
        self.has_clock = has_clock
        self._last_tick: float | None = None
        self._queued.clear()

    @property
    def is_running(self) -> bool:
        return self.has_clock and self._last_tick is not None

    def next_move(self, legal: tuple[Action, ...]) -> Action | None:
        """None if a key has changed the clock, so that the screen can say so first."""
        while (wait := self._seconds_to_wait()) > 0:
            if self._take(self._read_keys(wait), legal):
                return None
        if self.is_running:
            if self._take(self._read_keys(0), legal):  # Drawing may have used up the whole tick.
                return None
            # A held key repeats faster than the clock ticks.
            self._queued = deque([move for move, _ in groupby(self._queued)][-_MOST_QUEUED:])
        self._last_tick = time.monotonic()
        return self._queued.popleft() if self._queued else Action.NIL

    def await_enter(self) -> None:
        """Other keys are dropped, since the last move's may still be held."""
        while "enter" not in (keys := self._read_keys(math.inf)):
            if "q" in keys:
                raise Quit

    def _seconds_to_wait(self) -> float:
        if self.has_clock and self._last_tick is not None:
            return max(self._last_tick + 1 / self.speed - time.monotonic(), 0)
        return 0 if self._queued else math.inf

    def _take(self, keys: list[str], legal: tuple[Action, ...]) -> bool:
        """Whether the clock was changed."""
        before = self.has_clock, self.speed
        for key in keys:
            if key == "q":
                raise Quit
            if key == "p":
                self.has_clock, self._last_tick = not self.has_clock, time.monotonic()
                self._queued.clear()
            elif key in _SPEED_STEPS:
                self.speed = min(max(self.speed + _SPEED_STEPS[key], 1), FASTEST)
            elif _MOVES.get(key) in legal:
                self._queued.append(_MOVES[key])
        return before != (self.has_clock, self.speed)


class HumanWatcher(LiveWatcher):
    """After each tick, it draws the board and waits for the agent's next move."""

    def __init__(self, console: Console, agent: HumanAgent, read_keys: ReadKeys, as_json: bool) -> None:
        super().__init__(console)
        self._agent, self._as_json = agent, as_json
        self._controls, self._episodes_left = Controls(read_keys, agent.settings.speed), 0

    def level_started(self, info: RunRecord, episode: int, state: State) -> None:
        clock = self._agent.settings.clock
        self._controls.begin_level(moves_by_itself(state) if clock == "auto" else clock == "on")
        self._episodes_left = len(info.levels) - episode - 1
        super().level_started(info, episode, state)

    def moved(self, state: State, champion: ChampionRecord | None, generation: GenerationRecord | None) -> None:
        while True:
            self._draw(state, Text(_status(state)), *(self._help(state) if state.actions else ()))
            if not state.actions:  # The game is over, or the avatar is dead and the game plays itself out.
                return
            if (move := self._controls.next_move(state.actions)) is not None:
                self._agent.move = move
                return

    def level_ended(self, result: Episode) -> None:
        super().level_ended(result)
        if self._as_json:
            print(result.model_dump_json(), flush=True)
        if self._episodes_left and result.outcome in ("win", "loss"):
            self._say(f"Press Enter to play on ({self._episodes_left} to go), or q to quit.")
            self._controls.await_enter()

    def _help(self, state: State) -> list[Text]:
        controls = self._controls
        arrows = "".join(arrow for action, arrow in _ARROWS.items() if action in state.actions)
        keys = [f"{arrows} move"] * bool(arrows) + ["Space use"] * (Action.USE in state.actions) + [". wait"]
        keys += ["p pause", "+ - speed"] if controls.has_clock else ["p run the clock"]
        rate = f"{controls.speed} tick{'s' * (controls.speed > 1)} a second"
        pace = f"Running at {rate}." if controls.is_running else f"Your first move starts the clock, at {rate}."
        return [
            Text(pace if controls.has_clock else "Turn by turn: each key is one tick.", "cyan"),
            Text("   ".join([*keys, "q quit"]), "dim"),
        ]


def _status(state: State) -> str:
    """With what the board does not show of the avatar."""
    avatar, names = state.avatar, state.game.type_names
    parts = [f"tick {state.tick}", f"score {state.score:g}"]
    parts += [f"facing {arrow}" for way, arrow in _FACING.items() if way == avatar.orientation]
    parts += [f"health {avatar.health}"] * (avatar.max_health > 0)
    return plain("  ".join([*parts, *(f"{names[kind]} {amount}" for kind, amount in avatar.resources.items())]))
