"""Playing a list of actions out from the observed state, over as many moves as the budget needs."""

from typing import Annotated, Any

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.jit import Block, Entry
from hyperheur.compiling.record_types import record, record_type
from hyperheur.engine.copying import copy_world, world_at
from hyperheur.engine.game import OUTCOMES, Outcome
from hyperheur.engine.java_random import reseed
from hyperheur.engine.layout import LAST_TICK, PLAYING, WORLD
from hyperheur.model.forward_model import Simulator
from hyperheur.model.keys import state_key
from hyperheur.model.observe import spend_call
from hyperheur.model.records import Context, rules_at

LONGEST_PLAN = LAST_TICK + 1

_REHEARSAL = record(
    world="i8",
    length="i8",
    played="i8",
    luck="i8",
    trail="i8",
    first_key="i8",
    has_changed="?",
    harmless_steps="i8",
    actions=("u1", LONGEST_PLAN),
)
RehearsalRecord = Annotated[Any, record_type(_REHEARSAL)]


class Rehearsal:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator, self._block, self.world = simulator, Block(_REHEARSAL), Block(WORLD)
        self._record = self._block.record
        self._record["world"] = self.world.address

    @staticmethod
    def load_kernels() -> None:
        for entry in (_begin, _play):
            entry.load()

    def begin(self, actions: bytes, luck: int) -> None:
        """Step n is seeded from `luck` + n."""
        actions, self._record["luck"] = actions[:LONGEST_PLAN], luck
        self._record["length"], self._record["actions"][: len(actions)] = len(actions), list(actions)
        _begin.call(self._simulator.address, self._block.address)

    def play(self, calls: int) -> bool:
        """Returns whether the actions or the game have come to an end."""
        self._simulator.allow(calls)
        return bool(_play.call(self._simulator.address, self._block.address))

    @property
    def outcome(self) -> Outcome | None:
        return OUTCOMES[self.world.record["outcome"]]

    @property
    def trail(self) -> int:
        """A hash of all the states on the way."""
        return int(self._record["trail"])

    @property
    def has_changed(self) -> bool:
        """Whether any state before the end looked different from the first."""
        return bool(self._record["has_changed"])

    @property
    def harmless_steps(self) -> int:
        """Those before the score or health first fell, or the game ended."""
        return int(self._record["harmless_steps"])


@Entry
def _begin(context: Context, rehearsal: RehearsalRecord) -> None:
    rules, world = rules_at(context.rules), world_at(rehearsal.world)
    copy_world(rules, world, world_at(context.root))
    rehearsal.played = rehearsal.trail = rehearsal.harmless_steps = 0
    rehearsal.first_key, rehearsal.has_changed = state_key(rules, world), False


@Entry
def _play(context: Context, rehearsal: RehearsalRecord) -> int:
    world = world_at(rehearsal.world)
    while rehearsal.played < rehearsal.length and world.outcome == PLAYING:
        score, health = world.score, world.sprites[world.avatar].health
        reseed(world, scramble(rehearsal.luck + rehearsal.played))
        spend_call(context, world, rehearsal.actions[rehearsal.played])
        if context.exhausted:
            return False
        key = state_key(rules_at(context.rules), world)
        is_harmless = world.outcome == PLAYING and world.score >= score and world.sprites[world.avatar].health >= health
        rehearsal.harmless_steps += is_harmless and rehearsal.harmless_steps == rehearsal.played
        rehearsal.has_changed |= world.outcome == PLAYING and key != rehearsal.first_key
        rehearsal.played, rehearsal.trail = rehearsal.played + 1, scramble(rehearsal.trail + key)
    return True
