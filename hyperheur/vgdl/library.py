"""Finding game and level files by path or by name."""

import glob
import os
import re
from collections import defaultdict
from pathlib import Path

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.files import read_text
from hyperheur.vgdl.source import Source

Location = str | os.PathLike[str]

BUILT_IN = Path(__file__).parent.parent / "games"
_VARIANT_FOLDERS = ("2player", "gameDesign")  # GVGAI's examples repeat many names in these
_LONGEST_ADVICE = 160  # characters; a list of GVGAI's games would fill the screen
_LEVEL_NAME = re.compile(r"(.+)_lvl([0-9]+)")


def read_source(path: Path) -> Source:
    return Source(str(path), read_text(path))


def games_folder(games: Location | None) -> Path | None:
    """The folder given, or else the one in HYPERHEUR_GAMES."""
    named = games or os.environ.get("HYPERHEUR_GAMES")
    folder = Path(named).expanduser() if named else None
    if folder and not folder.is_dir():
        raise HyperheurError(f"{folder}: the games folder does not exist")
    return folder


def games_under(folder: Path) -> dict[str, list[Path]]:
    """The files that have a level beside them, by name."""
    found = defaultdict(set)
    for level in folder.rglob("*_lvl*.txt"):
        if (named := _LEVEL_NAME.fullmatch(level.stem)) and (path := level.with_name(f"{named[1]}.txt")).is_file():
            found[named[1]].add(path)
    return {name: sorted(paths) for name, paths in sorted(found.items())}


def find_game(game: Location, games: Location | None = None) -> Path:
    """A file, or a name looked up first under `games` and then among the built-in games."""
    if Path(game).is_file():
        return Path(game)
    name = os.fspath(game).removesuffix(".txt")
    folders = [folder for folder in (games_folder(games), BUILT_IN) if folder]
    for folder in folders:
        namesakes = folder.rglob(f"{glob.escape(Path(name).name)}.txt")
        matches = sorted(path for path in namesakes if f"/{path.as_posix()}".endswith(f"/{name}.txt"))
        matches = [path for path in matches if path.parent.name not in _VARIANT_FOLDERS] or matches
        if len(matches) > 1:
            raise HyperheurError(f"{name!r} could be {' or '.join(map(str, matches))}; give the path of one")
        if matches:
            return matches[0]
    known = [known_name for folder in folders for known_name in games_under(folder)]
    advice = suggestion(Path(name).name, known)
    if len(advice) > _LONGEST_ADVICE:
        advice = f"`hyperheur list games` shows all {len(set(known)):,}."
    if len(folders) == 1:
        advice += " For GVGAI's games, pass --games GVGAI/examples."
    raise HyperheurError(f"no file or game is called {os.fspath(game)!r}. {advice}")


def level_numbers(game_path: Path) -> list[int]:
    levels = game_path.parent.glob(f"{glob.escape(game_path.stem)}_lvl*.txt")
    names = (_LEVEL_NAME.fullmatch(path.stem) for path in levels)
    return sorted(int(named[2]) for named in names if named and named[1] == game_path.stem)


def level_label(level: int | Location) -> int | str:
    """A level as results name it: its number, or the path as given."""
    text = str(level) if isinstance(level, int) else os.fspath(level)
    return int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else text


def find_level(game_path: Path, level: int | Location) -> Path:
    """A file, or the number N of GAME_lvlN.txt beside the game."""
    label = level_label(level)
    if isinstance(label, str):
        beside = game_path.parent / label
        return beside if beside.is_file() and not Path(label).exists() else Path(label)
    path = game_path.with_name(f"{game_path.stem}_lvl{label}.txt")
    if not path.is_file():
        numbers = ", ".join(map(str, level_numbers(game_path)))
        advice = f"Its levels are {numbers}." if numbers else f"Give a level file, or save one as {path.name}."
        raise HyperheurError(f"{game_path} has no level {label}. {advice}")
    return path
