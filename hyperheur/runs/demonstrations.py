"""Recorded episodes as demonstrations for GP."""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass

from hyperheur.agents.agent import derived_seed
from hyperheur.engine.game import Game
from hyperheur.evolution.lessons import Demonstration
from hyperheur.model.observation import Meter, Observation
from hyperheur.vgdl.actions import Action


@dataclass(frozen=True)
class RecordedEpisode:
    game: Game
    seed: int
    actions: str
    has_won: bool

    def demonstration(self, deadline: float = math.inf) -> Demonstration:
        """After the `deadline`, by `time.perf_counter`, its replay gives only the first state."""
        actions = bytes(map(Action.from_letter, self.actions or Action.NIL.letter))

        def replay() -> Iterator[Observation]:
            state, generator = self.game.start(self.seed), random.Random(derived_seed(self.seed, "observations"))
            for action in actions:
                yield Observation(state, generator, Meter())
                state.advance(action)
                if state.outcome or not state.actions or time.perf_counter() > deadline:
                    return

        return Demonstration(replay, actions, self.has_won)
