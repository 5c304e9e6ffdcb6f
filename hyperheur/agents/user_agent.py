"""An agent from the user's own Python code."""

import inspect
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pydantic
import pydantic_core

from hyperheur.agents.agent import Agent
from hyperheur.errors import HyperheurError, suggestion
from hyperheur.model.clock import Clock
from hyperheur.model.level_memory import LevelMemory
from hyperheur.model.observation import Observation
from hyperheur.own_random import drawing_from, numpy_bits
from hyperheur.settings import Settings
from hyperheur.user_code import failure_in, imports, run_file
from hyperheur.vgdl.actions import Action
from hyperheur.watchdog import limited, patience

_PATIENCE_OUTSIDE_A_GAME = 10  # times the limit for a move, since an agent may load a model


def load_agent_class(path: Path, name: str) -> type[Agent]:
    """The named subclass of `Agent` in a file, or its only one."""
    module = run_file(path)
    classes = {
        key: value
        for key, value in vars(module).items()
        if inspect.isclass(value) and issubclass(value, Agent) and value.__module__ == module.__name__
    }
    playable = {key: value for key, value in classes.items() if not inspect.isabstract(value)}
    if name in playable or (not name and len(playable) == 1):
        return playable[name or next(iter(playable))]
    if not playable:
        raise HyperheurError(f"{path}: it has no subclass of hyperheur.Agent with an `act` method")
    raise HyperheurError(f"{path}: name one of its agents, as {path.name}:CLASS. {suggestion(name, playable)}")


def is_agent(agent: object) -> bool:
    """Whether it is a name, an agent or a class of agents."""
    is_class = inspect.isclass(agent) and issubclass(agent, Agent) and not inspect.isabstract(agent)
    return is_class or isinstance(agent, str | Agent)


def require_agent(agent: object) -> None:
    if not is_agent(agent):
        raise HyperheurError(
            f"{agent!r} is no agent: give a name, or a subclass of hyperheur.Agent with an `act` method, or an instance"
        )


def settings_of(agent_class: type[Agent]) -> type[Settings]:
    """The parameters of its constructor, typed by their annotations or else by their defaults."""
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(agent_class, eval_str=True).parameters.items():
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            default = ... if parameter.default is parameter.empty else parameter.default
            guessed = type(default) if isinstance(default, int | float | str) else Any
            fields[name] = (guessed if parameter.annotation is parameter.empty else parameter.annotation, default)
    return pydantic.create_model(agent_class.__name__, __base__=_ConstructorSettings, **fields)


class _ConstructorSettings(Settings):
    """A constructor may take any object, such as a tree."""

    model_config = pydantic.ConfigDict(arbitrary_types_allowed=True)

    def flat(self) -> dict[str, Any]:
        """What JSON cannot hold is stored as its text."""
        return {name: pydantic_core.to_jsonable_python(value, fallback=str) for name, value in self}


class UserAgent(Agent):
    """Seeds `random` and `np.random` for the user's code, and turns its exceptions into messages."""

    may_start_threads = True

    def __init__(self, agent_class: type[Agent], make: Callable[[], Agent], seed: int) -> None:
        # A class in a notebook has no file, but its code names its cell.
        has_file = hasattr(inspect.getmodule(agent_class), "__file__")
        self._file, self._make = inspect.getfile(agent_class if has_file else agent_class.act), make
        self._folder, self._generators = Path(self._file).parent, (random.Random(seed), numpy_bits(seed))
        self._is_made, self._seed = False, seed

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        imports.enter(self._folder)
        with drawing_from(*self._generators):
            try:
                return method(*arguments)
            except (Exception, SystemExit) as error:
                raise failure_in(self._file, error) from error

    def _call_outside_game(self, method: Callable[..., Any]) -> Any:
        with limited(_PATIENCE_OUTSIDE_A_GAME * patience(), "finished setting up or closing"):
            return self._call(method)

    def prepare(self) -> None:
        LevelMemory.prepare()
        self._agent: Agent = self._call_outside_game(self._make)
        self._is_made = True
        if hasattr(self, "heuristic"):
            self._call(setattr, self._agent, "heuristic", self.heuristic)
        self._call_outside_game(self._agent.prepare)

    def start(self, observation: Observation, clock: Clock) -> None:
        self._memory = LevelMemory(observation, self._seed)
        self._memory.attach(observation)
        self._call(self._agent.start, observation, clock)

    def act(self, observation: Observation, clock: Clock) -> Action:
        self._memory.begin_move(observation)
        action = self._call(self._agent.act, observation, clock)
        try:
            return Action(action)
        except ValueError:
            raise HyperheurError(f"{self._file}: act must return an Action, not {action!r}") from None

    def end(self, observation: Observation) -> None:
        self._memory.attach(observation)
        self._call(self._agent.end, observation)

    def close(self) -> None:
        if self._is_made:
            self._call_outside_game(self._agent.close)
