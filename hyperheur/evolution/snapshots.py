"""The states that trees are tried from, and a rollout player for each level that they come from."""

from collections import deque
from dataclasses import dataclass

from hyperheur.compiling.jit import Entry
from hyperheur.model.evaluator import Evaluator
from hyperheur.model.forward_model import ForwardModel, Memory
from hyperheur.model.observation import Observation
from hyperheur.search.lookahead import LookaheadSettings
from hyperheur.search.rollout import RolloutPlayer

_LEVELS_KEPT = 8


@dataclass(frozen=True)
class Snapshot:
    """A state to learn from."""

    observation: Observation
    memory: Memory


class RolloutPlayers:
    def __init__(self, evaluator: Evaluator, lookahead: LookaheadSettings) -> None:
        Entry.load_beside(ForwardModel, RolloutPlayer)
        self._evaluator, self._lookahead = evaluator, lookahead
        self._kept: deque[RolloutPlayer] = deque(maxlen=_LEVELS_KEPT)

    def at(self, snapshot: Snapshot) -> RolloutPlayer:
        """One whose model has just observed the snapshot."""
        player = next((kept for kept in self._kept if kept.model.is_for(snapshot.observation)), None)
        if player is None:
            player = RolloutPlayer(ForwardModel(snapshot.observation, 0), self._evaluator, self._lookahead)
            self._kept.append(player)
        player.model.observe(snapshot.observation, snapshot.memory)
        return player

    @property
    def calls(self) -> int:
        return sum(player.model.calls for player in list(self._kept))
