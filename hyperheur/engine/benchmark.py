"""Steps per CPU second, defined as the Java probe's `speed` job defines them."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import call_at, lowest_bit
from hyperheur.compiling.jit import Block, Entry
from hyperheur.compiling.record_types import record, record_type
from hyperheur.cpu_time import thread_seconds
from hyperheur.engine.copying import copy_world, world_at
from hyperheur.engine.entries import unpack
from hyperheur.engine.game import Game, State
from hyperheur.engine.java_random import reseed
from hyperheur.engine.layout import PLAYING, WORLD, Rules, World
from hyperheur.engine.pool import legal_actions
from hyperheur.engine.tick import tick
from hyperheur.vgdl.actions import Action

SCRIPT_LENGTH, ROOT_INTERVAL, ROLLOUT_DEPTH = 200, 20, 14
ROOT_COUNT = SCRIPT_LENGTH // ROOT_INTERVAL

_ROOTS = record(count="i8", noise="i8", addresses=("i8", ROOT_COUNT))
Roots = Annotated[Any, record_type(_ROOTS)]


@dataclass(frozen=True)
class Speed:
    actions: str  # what led to the root states
    rollout: int  # one copy, then up to 14 random steps
    expand: int  # one copy and one step
    python: int  # `state.copy()` and `state.advance()`, called from Python


def measure_speed(game: Game, seed: int, seconds: float = 0.2) -> Speed:
    """From every 20th state of the first 200 ticks."""
    script, states = wander(game, seed, SCRIPT_LENGTH)
    return Speed("".join(action.letter for action in script), *measure_rates(states[::ROOT_INTERVAL], seconds))


def measure_rates(roots: list[State], seconds: float) -> list[int]:
    """The `rollout`, `expand` and `python` rates from at most ROOT_COUNT states of one game."""
    game = roots[0].game
    worlds = [Block(WORLD) for _ in roots]
    table, scratch = Block(_ROOTS), Block(WORLD)
    table.record["count"] = len(roots)
    for index, (root, world) in enumerate(zip(roots, worlds, strict=True)):
        unpack.call(game.rules.address, world.address, root.packed)
        table.record["addresses"][index] = world.address

    def compiled(depth: int) -> Callable[[], int]:
        run, arguments = _roll_out.call, (tick.address, game.rules.address, scratch.address, table.address)
        return lambda: int(run(*arguments, depth, 200 // depth))

    moves = [(root, action) for root in roots for action in root.actions]

    def from_python() -> int:
        for root, action in moves:
            root.copy().advance(action)
        return len(moves)

    return [_rate(batch, seconds) for batch in (compiled(ROLLOUT_DEPTH), compiled(1), from_python)]


def wander(game: Game, seed: int, ticks: int) -> tuple[list[Action], list[State]]:
    """Random actions, each held for a while and not fatal at once if that can be helped; and the state before each."""
    generator, state = random.Random(seed), game.start(seed)
    script: list[Action] = []
    states = []
    while state.actions and len(script) < ticks:
        states.append(state.copy())
        choices = generator.sample(state.actions, len(state.actions))
        if script and script[-1] in choices and generator.randrange(3):
            choices.insert(0, script[-1])
        script.append(next((action for action in choices if _survives(state, action)), choices[0]))
        state.advance(script[-1])
    return script, states


def _survives(state: State, action: Action) -> bool:
    twin = state.copy()
    twin.advance(action)
    return twin.outcome is None


def _rate(batch: Callable[[], int], seconds: float) -> int:
    batch()
    start, steps = thread_seconds(), 0
    while (spent := thread_seconds() - start) < seconds:
        steps += batch()
    return round(steps / spent)


@Entry
def _roll_out(tick: int, rules: Rules, world: World, roots: Roots, depth: int, rounds: int) -> int:
    steps = 0
    for _ in range(rounds):
        for index in range(roots.count):
            copy_world(rules, world, world_at(roots.addresses[index]))
            roots.noise += depth + 1
            reseed(world, scramble(roots.noise))
            legal, menu, count = legal_actions(rules, world), 0, 0
            while legal:  # Three bits for each action, so that a draw needs no loop.
                menu, count, legal = menu | lowest_bit(legal) << 3 * count, count + 1, legal & (legal - 1)
            for step in range(depth):
                if world.outcome != PLAYING:
                    break
                call_at(
                    tick, rules, world, menu >> 3 * ((scramble(roots.noise + step + 1) & 0xFFFFFFFF) * count >> 32) & 7
                )
                steps += 1
    return steps
