"""The games and levels that a plan names, found and read."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hyperheur.engine.game import Game
from hyperheur.errors import HyperheurError, suggestion
from hyperheur.runs.arguments import warn_of_mistakes
from hyperheur.runs.fingerprints import digest
from hyperheur.settings import read_toml
from hyperheur.studies.results import GameEntry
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
_GAMES_KEPT = 256


@dataclass(frozen=True)
class Stage:
    """One level of one game. It holds the texts, so that it can be played on any machine."""

    game: str
    level: int | str
    sources: tuple[Source, Source]

    def load(self) -> Game:
        return _loaded(*self.sources)


_loaded = lru_cache(_GAMES_KEPT)(Game)


@dataclass(frozen=True)
class PlannedGame:
    entry: GameEntry
    stages: tuple[Stage, ...]


def plan_games(
    names: Sequence[str],
    own_sets: Mapping[str, list[str]],
    levels: Sequence[int | str] | None,
    folder: Path,
    games: Location | None,
) -> list[PlannedGame]:
    """Each name is a set, a game, or a file under `folder`. Without `levels`, each game has all of its own."""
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
    return [_read_game(path, memberships[name], levels, folder) for name, path in paths.items()]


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


def _read_game(path: Path, sets: list[str], levels: Sequence[int | str] | None, folder: Path) -> PlannedGame:
    rules = read_source(path)
    parse_game(rules)
    labels = [level_label(level) for level in levels or level_numbers(path) or [0]]
    if len(set(labels)) < len(labels):
        raise HyperheurError("levels names a level twice; to play it more often, raise runs")
    stages = []
    for label in labels:
        beside_plan = isinstance(label, str) and (folder / label).is_file()
        level_path = folder / str(label) if beside_plan else find_level(path, label)
        stages.append(Stage(path.stem, label, (rules, read_source(level_path))))
        warn_of_mistakes([stages[-1].load()])
    fingerprints = {level_part(stage.level): digest(stage.sources[1].text) for stage in stages}
    entry = GameEntry(
        name=path.stem, sets=sets, levels=labels, fingerprints={"the rules": digest(rules.text), **fingerprints}
    )
    return PlannedGame(entry, tuple(stages))
