"""The first compile on two cores: while this process compiles the tick, a helper compiles what agents need next.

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
from hyperheur.compiling.cache import on_compiling
from hyperheur.compiling.jit import Entry
from hyperheur.search.rollout import RolloutPlayer
from hyperheur.trees.set_files import load_primitive_set


@contextmanager
def helped_compiling(agent: object) -> Iterator[None]:
    """The helper starts only if the tick has to be compiled. It ends with the block, whatever it has left undone."""
    with ExitStack() as stack:

        def start_helper() -> None:
            command = [sys.executable, "-P", "-m", __name__, str(agent)]
            with suppress(OSError):
                helper = stack.enter_context(Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL))
                stack.callback(helper.kill)

        if usable_cores() > 1 and isinstance(agent, str) and agent in AGENTS:
            on_compiling["tick"] = start_helper
            stack.callback(on_compiling.pop, "tick", None)
        yield


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _help(agent: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    kind = AGENTS[agent]
    if kind.gp_prefix is not None:
        Entry.load_beside(RolloutPlayer)
        load_primitive_set(kind.defaults.get("primitives", "default")).compile_members()
    Entry.load_beside(*reversed(kind.policy.searches if kind.policy else ()))


if __name__ == "__main__":
    _help(sys.argv[1])
