"""The event history that an agent sees: GVGAI's, less the events with hidden sprites."""

from hyperheur.engine.events import Event
from hyperheur.engine.game import State
from hyperheur.model.visibility import hidden_types
from hyperheur.vgdl.actions import Action


def visible_events(state: State, action: Action) -> tuple[Event, ...]:
    """Those that the action would cause in this state."""
    events = state.events_of(action)
    if not events:
        return ()
    hidden = hidden_types(state.game)
    return tuple(event for event in events if not hidden[event.active_type] and not hidden[event.passive_type])


class Step:
    """A simulated step, which is played again for its events if they are ever asked for."""

    __slots__ = ("action", "earlier", "state")

    def __init__(self, earlier: History, state: State, action: Action) -> None:
        self.earlier, self.state, self.action = earlier, state, action


# The real game's history is always a tuple: a Step would hold a real state, and so the real generator.
History = tuple[Event, ...] | Step


def events_in(history: History) -> tuple[Event, ...]:
    steps = []
    while isinstance(history, Step):
        steps.append(history)
        history = history.earlier
    return history + tuple(event for step in reversed(steps) for event in visible_events(step.state, step.action))
