"""How a worker makes an agent: from a name and files, or from an object that was sent to it."""

import inspect
import json
import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from hyperheur.agents.catalogue import AgentSpec, gp_prefix, resolve_agent
from hyperheur.errors import HyperheurError, OutsideFault
from hyperheur.files import read_text
from hyperheur.runs.fingerprints import digest

AS_A_FILE = "Save its class in a file, and name that in its place, as in 'mine.py:MyAgent'."
USERS_PRIMITIVES = "default"  # for the tree of a user's agent, which may so use any built-in member
_SPECS_KEPT = 128  # Each holds settings and a primitive set, which take well under a megabyte.


@dataclass(frozen=True)
class Recipe:
    name: str
    overrides: str  # as JSON, so that a recipe can be hashed
    folder: str
    files: tuple[tuple[str, str], ...]  # the path and text of each user's file that it depends on
    pickled: bytes = b""  # an agent or its class; it is sent to workers, and never stored
    module: str = ""  # that defines that class

    def resolve(self) -> AgentSpec:
        """An object is copied afresh each time, so that no game can bear on another."""
        for path, text in self.files:
            if read_text(Path(path)) != text:
                raise OutsideFault(f"{path} was edited while the experiment was running")
        if not self.pickled:
            return _resolved(self)
        try:
            agent = pickle.loads(self.pickled)
        except Exception as error:
            raise OutsideFault(f"a worker cannot import {self.name} ({error}). {AS_A_FILE}") from None
        return resolve_agent(agent, json.loads(self.overrides))

    def frozen(self) -> Recipe:
        """The same agent, without its learner."""
        return replace(self, overrides=json.dumps(json.loads(self.overrides) | {gp_key(self.name, "generations"): 0}))


@lru_cache(_SPECS_KEPT)
def _resolved(recipe: Recipe) -> AgentSpec:
    return resolve_agent(recipe.name, json.loads(recipe.overrides), Path(recipe.folder))


def gp_key(agent: Any, setting: str) -> str:
    """The key under which an agent takes one of GP's settings; empty if it plays without trees."""
    return "" if (prefix := gp_prefix(agent)) is None else prefix + setting


def recipe_for(
    agent: Any, overrides: Mapping[str, Any], folder: Path, spec: AgentSpec
) -> tuple[Recipe, dict[str, str]]:
    """With the fingerprints of the user's code and state."""
    if isinstance(agent, str):
        files = tuple((str(path.resolve()), read_text(path)) for path in spec.files)
        marks = {"the files": digest(repr(sorted(text for _, text in files)))}
        return Recipe(agent, json.dumps(overrides), str(folder), files), marks
    kind = agent if inspect.isclass(agent) else type(agent)
    try:
        pickled = pickle.dumps(agent)
    except Exception as error:
        raise HyperheurError(
            f"{spec.label} cannot be sent to a worker ({error}). Define its class at the top level of a module, script "
            "or notebook, and make what cannot be pickled, such as a lambda or an open file, in its `prepare` method."
        ) from None
    marks = {"the code": digest(repr(list(_code_of(kind)))), "the state": digest(pickled.hex())}
    return Recipe(spec.label, json.dumps(overrides), str(folder), (), pickled, kind.__module__), marks


def _code_of(kind: type) -> Iterator[object]:
    """Of its methods and plain attributes. A notebook's class has no file to compare."""
    for base in kind.__mro__[:-1]:
        for name, member in vars(base).items():
            if inspect.isfunction(member):
                yield name, repr(member.__defaults__), list(_instructions(member.__code__))
            elif isinstance(member, int | float | str) and not name.startswith("__"):
                yield name, member


def _instructions(code: Any) -> Iterator[object]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from _instructions(constant)
        else:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
