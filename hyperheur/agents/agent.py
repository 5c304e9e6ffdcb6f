"""What the referee expects of a player."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable

from hyperheur.agents.budget import Budget
from hyperheur.evolution.learner import News, Progress
from hyperheur.model.clock import Clock
from hyperheur.model.observation import Observation
from hyperheur.search.reason import Reason
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import Action


def derived_seed(seed: int, purpose: str) -> int:
    """A seed that tells nothing of the game's own sequence."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {seed}".encode()).digest()[:7])


class Agent(ABC):
    """One agent plays a run's levels in turn. Only `act` must be written."""

    may_start_threads = False  # If so, all of the process's CPU time is charged to it.
    heuristic: Callable[[Observation], float]  # `play` sets it before `prepare`, if it is given one.
    last_reason: Reason | None = None  # for a built-in agent's last move, which a run stores

    def prepare(self) -> None:  # noqa: B027
        """Compile, and start processes. No clock runs yet."""

    def start(self, observation: Observation, clock: Clock) -> None:  # noqa: B027
        """A level begins."""

    @abstractmethod
    def act(self, observation: Observation, clock: Clock) -> Action:
        """Choose a move within `clock.allowed` seconds and `observation.meter.left` calls."""

    def end(self, observation: Observation) -> None:  # noqa: B027
        """A level is over."""

    def calls_beside(self, budget: Budget) -> int:
        """The calls that its learner makes within a move, on top of the budget."""
        return 0

    def take_news(self) -> list[News]:
        """The generations that ended, and the champions that took over, since the last call."""
        return []

    @property
    def best_tree(self) -> Tree | None:
        """The tree to hand back, if it plays by one."""
        return None

    @property
    def progress(self) -> Progress:
        """What its learner has done in all."""
        return Progress()

    @property
    def learner_failure(self) -> str | None:
        return None

    def close(self) -> None:  # noqa: B027
        """Release what `prepare` took."""
