"""The games and levels that a plan names, found and read."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError, suggestion
from hyperheur.runs.arguments import MAX_LEVELS, warn_of_mistakes
from hyperheur.runs.fingerprints import digest
from hyperheur.settings import read_toml
from hyperheur.studies.records import GameEntry
from hyperheur.vgdl.game import parse_game
from hyperheur.vgdl.library import (
    Location,
    find_game,
    find_level,
    games_folder,
    level_label,
    level_numbers,
    read_source,
)
from hyperheur.vgdl.source import Source

MAX_GAMES = 1000
SETS_FILE = "sets.toml"
RULES_PART = "the rules"
_GAMES_KEPT = 16  # Each has tables of a fixed size, so this bounds their memory. Jobs come level by level.


@dataclass(frozen=True)
class Stage:
    """One level of one game. It holds the texts, so that it can be played on any machine."""

    game: str
    level: int | str
    sources: tuple[Source, Source]

    @property
    def fingerprint(self) -> tuple[str, str]:
        return digest(self.sources[0].text), digest(self.sources[1].text)

    def load(self) -> Game:
        return _loaded(*self.sources)


_loaded = lru_cache(_GAMES_KEPT)(Game)


@dataclass(frozen=True)
class PlannedGame:
    entry: GameEntry
    stages: tuple[Stage, ...]


def planned_game(stages: Sequence[Stage], sets: Sequence[str] = ()) -> PlannedGame:
    """Of one game's levels."""
    marks = {level_part(stage.level): stage.fingerprint[1] for stage in stages}
    entry = GameEntry(
        name=stages[0].game,
        sets=list(sets),
        levels=[stage.level for stage in stages],
        fingerprints={RULES_PART: stages[0].fingerprint[0], **marks},
    )
    return PlannedGame(entry, tuple(stages))


def find_games(
    names: Sequence[str], own_sets: Mapping[str, list[str]], folder: Path, games: Location | None
) -> dict[Path, list[str]]:
    """Each game's file, with the named sets that it is in. A name is a set, a game, or a file under `folder`."""
    sets = {**sets_under(games_folder(games)), **sets_under(folder), **own_sets}
    named = [(game, name if name in sets else None) for name in names for game in members_of(name, sets)]
    if not 1 <= len(named) <= MAX_GAMES:
        raise HyperheurError(f"games must name from 1 to {MAX_GAMES:,} games, by themselves or in sets")
    paths: dict[str, Path] = {}
    memberships: dict[str, list[str]] = {}
    for game, set_name in named:
        path = _find(game, folder, games, [] if set_name else list(sets))
        if not paths.setdefault(path.stem, path).samefile(path):
            raise HyperheurError(f"{paths[path.stem]} and {path} are both called {path.stem!r}; rename one")
        member_of = memberships.setdefault(path.stem, [])
        if set_name and set_name not in member_of:
            member_of.append(set_name)
    return {path: memberships[name] for name, path in paths.items()}


def level_part(level: int | str) -> str:
    """What a level's fingerprint is stored under."""
    return f"level {level}"


def members_of(name: str, sets: Mapping[str, list[str]]) -> Iterator[str]:
    """A set may name other sets. Each is opened once, so a set may also share a game's name."""
    pending, opened = [name], set()
    while pending:
        if (member := pending.pop()) in sets and member not in opened:
            opened.add(member)
            pending += reversed(sets[member])
        elif member not in sets or member in sets[member]:
            yield member


def sets_under(folder: Path | None) -> dict[str, list[str]]:
    if not folder or not (path := folder / SETS_FILE).is_file():
        return {}
    sets = read_toml(path)
    for name, members in sets.items():
        if not (isinstance(members, list) and all(isinstance(member, str) for member in members)):
            raise HyperheurError(f"{path}: the set {name!r} must be a list of games' names")
    return sets


def _find(name: str, folder: Path, games: Location | None, set_names: list[str]) -> Path:
    if (folder / name).is_file():
        return folder / name
    try:
        return find_game(name, games)
    except HyperheurError:
        if difflib.get_close_matches(name, set_names, cutoff=0.8):
            raise HyperheurError(f"no game or set is called {name!r}. {suggestion(name, set_names)}") from None
        raise


def read_stages(path: Path, levels: Sequence[int | Location], folder: Path) -> list[Stage]:
    """A level is a number, a file, or a folder of files. With none named, the game has all of its own."""
    rules = read_source(path)
    parse_game(rules)
    labels = [label for level in levels or level_numbers(path) or [0] for label in _labels(level, path, folder)]
    if len(set(labels)) < len(labels):
        raise HyperheurError("levels names a level twice; to play it more often, raise runs or episodes")
    if len(labels) > MAX_LEVELS:
        raise HyperheurError(f"{len(labels):,} levels of one game are over the limit of {MAX_LEVELS:,}")
    stages = []
    for label in labels:
        beside_plan = isinstance(label, str) and (folder / label).is_file()
        level_path = folder / str(label) if beside_plan else find_level(path, label)
        stages.append(Stage(path.stem, label, (rules, read_source(level_path))))
        warn_of_mistakes([stages[-1].load()])
    return stages


def _labels(level: int | Location, game: Path, folder: Path) -> list[int | str]:
    label = level_label(level)
    if isinstance(label, int) or not (folder / label).is_dir():
        return [label]
    names = sorted(file.name for file in (folder / label).glob("*.txt") if file.resolve() != game.resolve())
    if not names:
        raise HyperheurError(f"{label}: the folder has no level files, whose names end in .txt")
    return [Path(label, name).as_posix() for name in names]


def layout_of(text: str) -> tuple[str, ...]:
    """Equal for copies of a game or a level that differ only in their blanks."""
    return tuple(row.strip() for row in text.strip().split("\n"))
