"""Compiling on two cores: this process starts with the tick, and a helper with what an agent needs last.

The two share only the cache and its locks, so a helper that fails or is cut short loses nothing but time.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen

from hyperheur.agents.catalogue import AGENTS
from hyperheur.agents.placement import usable_cores
from hyperheur.agents.policy import AgentKind
from hyperheur.compiling.cache import on_compiling
from hyperheur.compiling.jit import Entry
from hyperheur.engine.game import Game
from hyperheur.engine.tick import tick
from hyperheur.model.forward_model import ForwardModel
from hyperheur.search.rollout import RolloutPlayer
from hyperheur.trees.program import TreeEvaluator
from hyperheur.trees.set_files import load_primitive_set


@contextmanager
def helped_compiling(agent: object) -> Iterator[None]:
    """Loads the agent's searches after the block. A helper starts only if something must be compiled, and ends then."""
    with ExitStack() as stack:

        def start_helper() -> None:
            command = [sys.executable, "-P", "-m", __name__, str(agent)]
            with suppress(OSError):
                helper = stack.enter_context(Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL))
                stack.callback(helper.kill)

        kind = AGENTS.get(agent) if isinstance(agent, str) else None
        if kind and usable_cores() > 1:
            on_compiling.append(start_helper)
            stack.callback(on_compiling.clear)
        yield
        Entry.load_beside(*_searches_of(kind))


def _searches_of(kind: AgentKind | None) -> tuple[type, ...]:
    return kind.policy.searches if kind and kind.policy else ()


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _help(agent: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    kind = AGENTS[agent]
    if kind.gp_prefix is not None:
        Entry.load_beside(RolloutPlayer)
        load_primitive_set(kind.defaults.get("primitives", "default")).compile_members()
    Entry.load_beside(ForwardModel, TreeEvaluator, Game, but=tick)
    for each in (kind, *AGENTS.values()):  # Any time that is left spares later commands a wait.
        Entry.load_beside(*reversed(_searches_of(each)))


if __name__ == "__main__":
    _help(sys.argv[1])
