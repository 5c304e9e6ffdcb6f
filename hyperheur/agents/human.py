"""A person as an agent."""

from typing import Literal

from pydantic import Field

from hyperheur.agents.agent import Agent
from hyperheur.agents.policy import AgentKind
from hyperheur.model.clock import Clock
from hyperheur.model.observation import Observation
from hyperheur.settings import Settings
from hyperheur.vgdl.actions import Action

HUMAN = "human"
BUDGET = "1calls"  # No clock runs under a call budget, so no move is ever late.
FASTEST = 60


class HumanSettings(Settings):
    clock: Literal["auto", "on", "off"] = Field(
        "auto", description="Whether the game runs on between keys; auto is on if anything moves by itself."
    )
    speed: int = Field(8, ge=1, le=FASTEST, description="Ticks a second while the clock runs.")


# Not among the `AGENTS`, which can all play unattended.
HUMAN_KIND = AgentKind("You, by keyboard. Only for `play`.", None, HumanSettings)


class HumanAgent(Agent):
    """Plays the move that it is handed. The keyboard is read between turns, where no watchdog limits the wait."""

    def __init__(self, settings: HumanSettings) -> None:
        self.settings, self.move = settings, Action.NIL

    def act(self, observation: Observation, clock: Clock) -> Action:
        return self.move

    def __str__(self) -> str:
        return HUMAN
