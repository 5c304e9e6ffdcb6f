"""Named sets of games for the benchmarks."""

import tomllib
from pathlib import Path


def game_paths(games: Path, names: list[str]) -> list[Path]:
    """Each name is a set of sets.toml, `core`, `grid`, `continuous`, or one grid game."""
    sets = tomllib.loads((games / "sets.toml").read_text())
    sets["core"] = [game for name, members in sets.items() if name != "unseen" for game in members]
    paths = {name: [games / "gridphysics" / f"{game}.txt" for game in members] for name, members in sets.items()}
    for name, folder in {"grid": "gridphysics", "continuous": "contphysics"}.items():
        # invest names an effect that does not exist.
        paths[name] = [
            path for path in (games / folder).glob("*.txt") if "_" not in path.stem and path.stem != "invest"
        ]
    chosen = {path for name in names for path in paths.get(name, [games / "gridphysics" / f"{name}.txt"])}
    return sorted(path.resolve() for path in chosen)
