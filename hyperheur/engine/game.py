"""`Game` and `State`: the engine as Python sees it."""

import operator
import struct
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, cast

import numpy as np

from hyperheur.compiling.jit import Block, Entry, pointer_to
from hyperheur.displayable import Displayable
from hyperheur.engine import layout
from hyperheur.engine.entries import (
    LISTING,
    SPRITE_ROW,
    advance_packed,
    controlled_type,
    list_holdings,
    list_sprites,
    load_level,
    log_events,
    mark_planes,
    reseed_packed,
)
from hyperheur.engine.events import Event, logged_events
from hyperheur.engine.tables import TableBuilder
from hyperheur.engine.tick import ended_by_rule, tick
from hyperheur.errors import HyperheurError, OutsideFault
from hyperheur.vgdl.actions import Action
from hyperheur.vgdl.game import parse_game
from hyperheur.vgdl.level import parse_level
from hyperheur.vgdl.library import Location, find_game, find_level, read_source
from hyperheur.vgdl.source import Source, VGDLError

Outcome = Literal["win", "loss"]

OUTCOMES: tuple[Outcome | None, ...] = (None, "win", "loss")
_FAULTS = {
    layout.POOL_FULL: f"the game has outgrown the limit of {layout.MAX_SLOTS:,} moving sprites and timers",
    layout.TOO_BUSY: f"the game has outgrown the limit of {layout.MAX_EFFORT:,} collisions in one tick",
    layout.GRID_FULL: f"the game's sprites have outgrown the limit of {layout.MAX_LINKS:,} cells covered in one tick",
}


class _ActionNumbers(dict[int, int]):
    """Checks an action at the cost of one look-up and no function call."""

    def __missing__(self, action: object) -> int:
        raise ValueError(f"{action!r} is not an Action")


_ACTION_NUMBERS = _ActionNumbers({action: int(action) for action in Action})


def fault_error(fault: int) -> HyperheurError:
    return OutsideFault(_FAULTS[fault])


def _reader(record: np.dtype[np.void], *names: str) -> struct.Struct:
    """Reads some fields, in the record's order, many times faster than NumPy does."""
    text = "="
    for dtype, offset in (cast(Any, record.fields)[name] for name in names):
        text += f"{offset - struct.calcsize(text)}x{dtype.char}"
    return struct.Struct(text)


# A packed world starts as an unpacked one does.
_TICK, _SCORE, _OUTCOME, _ACTION = (_reader(layout.WORLD, name) for name in ("tick", "score", "outcome", "action"))
_STANDING = _reader(layout.WORLD, "score", "tick", "outcome")
_AVATAR_FIELDS = _reader(
    layout.SPRITE, "type", "x", "y", "dead", "facing_x", "facing_y", "speed", "health", "max_health"
)
_SPRITE_RECORD = np.dtype((np.record, SPRITE_ROW))


@dataclass(frozen=True)
class Avatar:
    """The player's sprite; positions are in pixels."""

    type: int
    x: int
    y: int
    orientation: tuple[float, float]
    speed: float
    health: int
    max_health: int
    alive: bool
    resources: dict[int, int]  # by type number; what it has none of is left out


class Game:
    """One game on one level."""

    def __init__(self, game_source: Source, level_source: Source) -> None:
        self.sources = (game_source, level_source)
        self.description = parse_game(game_source)
        level = parse_level(level_source, self.description)
        self.columns, self.rows, self.block_size = level.columns, level.rows, level.block_size
        self.type_names = tuple(sprite_type.name for sprite_type in self.description.types)
        self.warnings = (*self.description.warnings, *level.warnings)

        self.rules = Block(layout.RULES)
        self._world, self._packed, self._listing = Block(layout.WORLD), Block(layout.WORLD), Block(LISTING)
        self._addresses = (self.rules.address, self._world.address, self._packed.address)
        self._amounts = self._listing.record["amounts"][: len(self.type_names)]
        self._row_bytes, self._packed_bytes = self._listing.record["rows"].view(np.uint8).data, self._packed.bytes
        self._sprite_bytes = self._world.record["sprites"].view(np.uint8).data
        self._planes = np.zeros((self.rows, self.columns, len(self.type_names)), np.uint8)
        self._planes_address = self._planes.ctypes.data
        self._lock = threading.Lock()  # held from a call until its result has been read from the scratch blocks
        self._tick, self._advance = tick.address, advance_packed.call
        for entry in (controlled_type, list_sprites, list_holdings, log_events, reseed_packed):
            entry.load()  # An agent's clock may be running when they are first called.

        classes = {n: kind.sprite_class for n, kind in enumerate(self.description.types) if kind.sprite_class}
        self._actions = {n: (*(each.actions or ()), Action.NIL) for n, each in classes.items()} | {layout.NONE: ()}

        tables = TableBuilder(self.rules.record, self.description, level)
        tables.build()
        self._initial = self._load(level.placements, tables.timers())

    def start(self, seed: int = 0) -> State:
        """The level as loaded. The same seed plays as it does in Java."""
        state = State(self, self._initial)
        state.reseed(seed)
        return state

    def _load(self, placements: list[tuple[int, int, int]], timers: list[tuple[int, int, int]]) -> bytes:
        listing = self._listing.record
        listing["count"], listing["timer_count"] = len(placements), len(timers)
        rows = listing["rows"][["type", "x", "y"]]
        rows[: len(placements)] = [(n, x * self.block_size, y * self.block_size) for n, x, y in placements]
        listing["timers"][: len(timers)] = np.reshape(timers, (-1, 3))
        size = load_level.call(*self._addresses, self._listing.address)
        if fault := self._world.record["fault"]:
            raise VGDLError(f"{self.sources[1].name}: {_FAULTS[fault]}")
        if self._world.record["avatar"] == layout.NONE:
            raise VGDLError(f"{self.sources[1].name}: the level has no avatar, because a singleton rule refuses it")
        return self._packed_bytes[:size].tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_game, self.sources

    def __repr__(self) -> str:
        return f"<Game {self.sources[0].name} on {self.sources[1].name}>"


def load_game(game: Location, level: int | Location = 0, *, games: Location | None = None) -> Game:
    """Load a game by path or name, with a level by path or number."""
    path = find_game(game, games)
    source = read_source(path)
    parse_game(source)  # A fault in the game is the cause to name, even if the level is missing too.
    return Game(source, read_source(find_level(path, level)))


@lru_cache(maxsize=8)
def _restore_game(game_source: Source, level_source: Source) -> Game:
    """Many pickled states of one game share one set of tables."""
    return Game(game_source, level_source)


class State(Displayable):
    """A game in progress. `packed` is never changed in place, so copies share it."""

    __slots__ = ("game", "packed")

    def __init__(self, game: Game, packed: bytes) -> None:
        self.game, self.packed = game, packed

    def copy(self) -> State:
        """An independent copy, whose random generator is in the same state."""
        return State(self.game, self.packed)

    def advance(self, action: Action | int) -> None:
        """Play one tick. An action that the avatar lacks counts as NIL, and a finished game stays as it is."""
        game, number = self.game, _ACTION_NUMBERS[action]
        rules, world, packed = game._addresses
        with game._lock:
            size = game._advance(game._tick, rules, world, packed, self.packed, number)
            if size < 0:
                raise fault_error(-size)
            self.packed = game._packed_bytes[:size].tobytes()

    def events_of(self, action: Action | int) -> tuple[Event, ...]:
        """The events that `advance(action)` would add to GVGAI's history, in its order. The state stays as it is."""
        game, number = self.game, _ACTION_NUMBERS[action]
        with game._lock:
            if fault := log_events.call(game._tick, game.rules.address, game._world.address, self.packed, number):
                raise fault_error(fault)
            return logged_events(game.rules.record["work"], self.tick)

    def reseed(self, seed: int) -> None:
        """Restart the game's generator, as `new java.util.Random(seed)` would."""
        packed = bytearray(self.packed)
        reseed_packed.call(pointer_to(packed), operator.index(seed) % (1 << 48))
        self.packed = bytes(packed)

    @property
    def tick(self) -> int:
        """How many actions have been taken."""
        return cast(int, _TICK.unpack_from(self.packed)[0])

    @property
    def score(self) -> float:
        return cast(float, _SCORE.unpack_from(self.packed)[0])

    @property
    def reported_score(self) -> float:
        """As GVGAI reports it: a win with no points scores 1."""
        return 1.0 if self.outcome == "win" and self.score <= 0 else self.score

    @property
    def outcome(self) -> Outcome | None:
        return OUTCOMES[cast(int, _OUTCOME.unpack_from(self.packed)[0])]

    @property
    def capped(self) -> bool:
        """Whether it was lost to GVGAI's cap on ticks, with none of the game's own terminations holding."""
        if self.tick <= layout.LAST_TICK:
            return False
        game = self.game
        with game._lock:
            return not ended_by_rule.call(game.rules.address, game._world.address, self.packed)

    @property
    def last_action(self) -> Action:
        """The last action as the game took it."""
        return Action(_ACTION.unpack_from(self.packed)[0])

    @property
    def avatar(self) -> Avatar:
        game = self.game
        with game._lock:
            offset = self._list(list_holdings) * layout.SPRITE.itemsize
            amounts = game._amounts.tolist()
            kind, x, y, dead, *facing, speed, health, most = _AVATAR_FIELDS.unpack_from(game._sprite_bytes, offset)
        resources = {number: amount for number, amount in enumerate(amounts) if amount}
        return Avatar(kind, x, y, tuple(facing), speed, health, most, not dead, resources)

    @property
    def actions(self) -> tuple[Action, ...]:
        """The avatar's actions, then NIL; none once it is dead or the game is over."""
        game = self.game
        with game._lock:
            return game._actions[controlled_type.call(game.rules.address, game._world.address, self.packed)]

    def sprites(self) -> np.recarray[Any, np.dtype[np.record]]:
        """The type, x, y, category and id of every sprite in play, hidden ones included, by type and then by age."""
        return self._sprites(with_hidden=True)

    def _sprites(self, with_hidden: bool) -> np.recarray[Any, np.dtype[np.record]]:
        with self.game._lock:
            count = self._list(list_sprites, with_hidden)
            rows = bytearray(self.game._row_bytes[: count * SPRITE_ROW.itemsize])
        return np.ndarray.__new__(np.recarray, count, _SPRITE_RECORD, rows)  # recarray's own constructor is slow.

    def _standing(self) -> tuple[float, int, Outcome | None]:
        """The score, tick and outcome, in a third of the time that their properties take."""
        score, tick, outcome = _STANDING.unpack_from(self.packed)
        return score, tick, OUTCOMES[outcome]

    def _planes(self) -> np.ndarray[Any, np.dtype[np.uint8]]:
        """By row, column and type: 1 where a visible sprite has its centre."""
        game = self.game
        rules, world, _ = game._addresses
        with game._lock:
            mark_planes.call(rules, world, self.packed, game._planes_address)
            return game._planes.copy()

    def _list(self, entry: Entry, *options: int) -> Any:
        game = self.game
        return entry.call(game.rules.address, game._world.address, self.packed, game._listing.address, *options)

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.game, self.packed)

    def __repr__(self) -> str:
        return f"<State at tick {self.tick}, score {self.score:g}, {self.outcome or 'playing'}>"
