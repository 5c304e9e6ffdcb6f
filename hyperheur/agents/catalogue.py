"""The agents by name, and a name with settings turned into something that makes agents."""

import pkgutil
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from hyperheur import agents
from hyperheur.agents.agent import Agent, derived_seed
from hyperheur.agents.budget import Budget
from hyperheur.agents.human import HUMAN, HumanAgent
from hyperheur.agents.policy import AgentKind
from hyperheur.agents.searching import GPAgent, SearchingAgent
from hyperheur.agents.simple import RandomAgent
from hyperheur.agents.user_agent import UserAgent, load_agent_class, settings_of
from hyperheur.errors import HyperheurError, suggestion
from hyperheur.evolution.breeding import Breeder
from hyperheur.evolution.settings import GPSettings
from hyperheur.settings import Settings
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.set_files import load_primitive_set, shipped_sets
from hyperheur.trees.tree import Tree
from hyperheur.user_code import with_neighbours

_USER_AGENT = re.compile(r"(.+\.py)(?::(\w+))?")


def _declared_agents() -> dict[str, AgentKind]:
    """Those in the `AGENTS` of each module of this package."""
    names = [f"{agents.__name__}.{module.name}" for module in pkgutil.iter_modules(agents.__path__)]
    tables = [getattr(import_module(name), "AGENTS", {}) for name in names if name != __name__]
    return dict(sorted((name, kind) for table in tables for name, kind in table.items()))


AGENTS = _declared_agents()


@dataclass(frozen=True)
class AgentSpec:
    """A checked choice of agent."""

    label: str
    settings: dict[str, Any]  # every one, under the keys that --set takes
    build: Callable[[Budget, int, Sequence[Tree]], Agent]
    primitives: PrimitiveSet | None = None
    learns: bool = False
    files: tuple[Path, ...] = ()  # the user's own, on which it depends
    gp: GPSettings | None = None  # those of its learner

    def make(self, budget: Budget, seed: int, seeds: Sequence[Tree] = ()) -> Agent:
        """`seed` is the game's; the agent's own follows from it. `seeds` start a learner's population."""
        return self.build(budget, derived_seed(seed, "agent"), seeds)


def resolve_agent(name: str | type[Agent] | Agent, overrides: Mapping[str, Any], folder: Path = Path()) -> AgentSpec:
    """`name` is built in, FILE.py, FILE.py:CLASS, a class or an agent. Relative files are under `folder`."""
    if isinstance(name, HumanAgent):
        return AgentSpec(HUMAN, name.settings.flat(), lambda budget, seed, seeds: name)
    if isinstance(name, Agent):
        Settings.checked(overrides, f"settings of {type(name).__name__}, which is made already")
        return AgentSpec(type(name).__name__, {}, lambda budget, seed, seeds: UserAgent(type(name), lambda: name, seed))
    if not isinstance(name, str):
        return _resolve_class(name, overrides)
    if own := _USER_AGENT.fullmatch(name):
        path = folder / own[1]
        return _resolve_class(load_agent_class(path, own[2] or ""), overrides, tuple(with_neighbours(path)))
    kind = _kind_named(name)
    settings = kind.settings.checked({**kind.defaults, **overrides}, f"settings of {name}")
    if (policy := kind.policy) is None:
        return AgentSpec(name, {}, lambda budget, seed, seeds: RandomAgent(seed))
    if kind.gp_prefix is None:
        return AgentSpec(name, settings.flat(), lambda budget, seed, seeds: SearchingAgent(policy, settings, seed))

    gp: Any = getattr(settings, kind.gp_prefix.rstrip(".")) if kind.gp_prefix else settings
    if gp.primitives not in shipped_sets() and folder != Path():
        gp = gp.model_copy(update={"primitives": str(folder / gp.primitives)})
    primitives = load_primitive_set(gp.primitives)
    # Bad names among the settings must be refused here, not in the learner's process.
    Breeder(gp, primitives)
    gp.given_trees(primitives)
    primitives.hook("fitness", gp.fitness)
    build = partial(GPAgent, policy, settings, gp, primitives)
    return AgentSpec(name, settings.flat(), build, primitives, gp.generations != 0, primitives.files, gp)


def is_users(name: str | type[Agent] | Agent) -> bool:
    return bool(_USER_AGENT.fullmatch(name)) if isinstance(name, str) else not isinstance(name, HumanAgent)


def gp_prefix(name: str | type[Agent] | Agent) -> str | None:
    return _kind_named(name).gp_prefix if isinstance(name, str) and not is_users(name) else None


def agent_settings(name: str, overrides: Mapping[str, Any]) -> GPSettings:
    """The settings of an agent that is GP through and through."""
    if gp_prefix(name) is None or AGENTS[name].settings is not GPSettings:
        choices = " or ".join(other for other, kind in AGENTS.items() if kind.settings is GPSettings)
        raise HyperheurError(f"{name} does not play by lookahead on a tree; choose {choices}")
    return GPSettings.checked({**AGENTS[name].defaults, **overrides}, f"settings of {name}")


def _kind_named(name: str) -> AgentKind:
    if name == HUMAN:
        raise HyperheurError("a human needs a keyboard, and so plays only by `hyperheur play --agent human`")
    if name not in AGENTS:
        raise HyperheurError(f"unknown agent {name!r}. {suggestion(name, [*AGENTS, HUMAN])} Your own is FILE.py.")
    return AGENTS[name]


def _resolve_class(agent_class: type[Agent], overrides: Mapping[str, Any], files: tuple[Path, ...] = ()) -> AgentSpec:
    label = agent_class.__name__
    settings = settings_of(agent_class).checked(overrides, f"settings of {label}")
    return AgentSpec(
        label,
        settings.flat(),
        lambda budget, seed, seeds: UserAgent(agent_class, partial(agent_class, **dict(settings)), seed),
        files=files,
    )
