"""Primitive sets as TOML files: the shipped ones by name, a user's by path."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.settings import Settings, read_toml
from hyperheur.trees.gp_types import MAX_COUNT
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.registry import Hook, Member, built_in_declarations, load_plugin, package_folder
from hyperheur.trees.tree import LARGEST_VALUE
from hyperheur.user_code import with_neighbours

_DEFAULT_RANGES = {"weight": (0.1, 10.0), "radius": (1, 6), "steps": (1, 5), "rank": (1, 3), "amount": (1, 12)}
_MAX_LINEAGE = 32
# These came after the first release, so a plug-in may have had the name first. Add every new built-in member here.
_YIELDING_NAMES = (
    *("placed", "beside", "stuck", "moves_to_bring", "moves_to_match", "path_to_unplaced", "path_to_push"),
    *("time_to_collision", "holds_fewer", "first_while"),
)


class _SetFile(Settings):
    help: str = ""
    extends: str = ""
    plugins: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    odds: dict[str, Annotated[float, Field(gt=0, le=1e6)]] = Field({})
    signs: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field({})
    ranges: dict[str, tuple[float, float]] = Field({})


@dataclass
class _Draft:
    catalogue: dict[str, Member | Hook] = field(default_factory=lambda: dict(built_in_declarations()))
    odds: dict[str, float] = field(default_factory=dict)
    signs: dict[str, float] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=lambda: dict(_DEFAULT_RANGES))
    summary: str = ""
    files: list[Path] = field(default_factory=list)

    def make_way_for(self, name: str) -> None:
        if name in _YIELDING_NAMES and self.catalogue[name] is built_in_declarations()[name]:
            for table in (self.catalogue, self.odds, self.signs):
                table.pop(name, None)


def shipped_sets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(package_folder("hyperheur.primitives").glob("*.toml"))}


def load_primitive_set(name: str | os.PathLike[str]) -> PrimitiveSet:
    """This runs the Python files that the set names, so call it only on a name that the user gave."""
    path = _find(os.fspath(name), Path())
    draft = _read(path, ())
    return PrimitiveSet(path.stem, draft.summary, draft.catalogue, draft.odds, draft.signs, draft.ranges, draft.files)


def _find(name: str, folder: Path) -> Path:
    shipped = shipped_sets()
    if name in shipped:
        return shipped[name]
    if not (folder / name).is_file():
        raise HyperheurError(f"no file or primitive set is called {name!r}. {suggestion(name, shipped)}")
    return (folder / name).resolve()


def _read(path: Path, heirs: tuple[Path, ...]) -> _Draft:
    if path in heirs or len(heirs) > _MAX_LINEAGE:
        raise HyperheurError(f"{path}: the set extends itself, or more than {_MAX_LINEAGE} others in a chain")
    written = _SetFile.checked(read_toml(path), str(path))
    draft = _read(_find(written.extends, path.parent), (*heirs, path)) if written.extends else _Draft()
    draft.summary = written.help
    if path not in shipped_sets().values():
        draft.files.append(path)

    def require(names: Iterable[str], valid: list[str], what: str) -> None:
        for name in names:
            if name not in valid:
                raise HyperheurError(f"{path}: {name!r} is not {what}. {suggestion(name, valid)}")

    for plugin in written.plugins:
        for declared in load_plugin(path.parent / plugin):
            draft.make_way_for(declared.name)
            if draft.catalogue.setdefault(declared.name, declared) != declared:
                raise HyperheurError(f"{path.parent / plugin}: the name {declared.name!r} is taken; choose another")
            if isinstance(declared, Member):
                draft.odds.setdefault(declared.name, 1.0)
        draft.files += with_neighbours(path.parent / plugin)
    known = [name for name, declared in draft.catalogue.items() if isinstance(declared, Member)]
    require(written.members, known, "a template or an operator")
    draft.odds |= {name: 1.0 for name in written.members if name not in draft.odds}
    require([*written.drop, *written.odds, *written.signs], list(draft.odds), "a member of this set")
    draft.odds = {name: odds for name, odds in (draft.odds | written.odds).items() if name not in written.drop}
    draft.signs |= written.signs

    require(list(written.ranges), list(_DEFAULT_RANGES), "a range")
    for name, (low, high) in written.ranges.items():
        if name == "weight" and not 1 / LARGEST_VALUE <= low <= high <= LARGEST_VALUE:
            problem = (
                "must be [low, high] with 0 < low <= high <= 1e9; it bounds a weight's size, and the sign is drawn"
            )
            raise HyperheurError(f"{path}: the range of weight {problem}")
        if name != "weight" and not (1 <= low <= high <= MAX_COUNT and low.is_integer() and high.is_integer()):
            problem = f"must be [low, high] in whole numbers, with 1 <= low <= high <= {MAX_COUNT}"
            raise HyperheurError(f"{path}: the range of {name} {problem}")
    draft.ranges |= written.ranges
    return draft
