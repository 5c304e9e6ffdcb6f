"""Turning what is left of a move's budget, in calls or in time, into calls that a kernel may make."""

import math
from collections.abc import Callable

from hyperheur.model.clock import Clock
from hyperheur.model.forward_model import ForwardModel
from hyperheur.model.observation import Meter
from hyperheur.vgdl.actions import Action

_USABLE_SHARE = 0.85  # of a time budget; the rest absorbs a slow last slice
_RESERVE_SECONDS = 0.0003


class Pace:
    def __init__(self, model: ForwardModel) -> None:
        self._model = model
        self._seconds_per_call = 1e-5  # measured as it goes

    def set_deadline(self, clock: Clock) -> None:
        """Before the move's first simulated step."""
        if clock.allowed < math.inf:
            self._model.stop_within(_USABLE_SHARE * clock.allowed - clock.spent)

    def begin_move(self, meter: Meter, clock: Clock) -> None:
        self._meter, self._clock, self._is_timed = meter, clock, clock.allowed < math.inf
        self._first_call, self._allowed_calls = meter.calls, meter.left
        # Shares are of the time that an inline learner has left.
        self._began = clock.spent
        self._usable_seconds = max(_USABLE_SHARE * clock.allowed - self._began, _RESERVE_SECONDS)

    @property
    def share_spent(self) -> float:
        if self._is_timed:
            return (self._clock.spent - self._began) / self._usable_seconds
        return (self._meter.calls - self._first_call) / self._allowed_calls

    @property
    def calls_in_a_move(self) -> int:
        """A guess, under a time budget."""
        return int(self._clock.allowed / self._seconds_per_call) if self._is_timed else self._allowed_calls

    def calls_left(self, up_to_share: float = 1.0) -> int:
        meter = self._meter
        calls = math.floor(self._allowed_calls * up_to_share) - (meter.calls - self._first_call)
        if self._is_timed:
            seconds = (up_to_share - self.share_spent) * self._usable_seconds - _RESERVE_SECONDS
            # Some calls are always tried on a new move, or one hiccup would leave the estimate too high for ever.
            least = len(Action) if meter.calls == self._first_call else 0
            calls = max(int(seconds / self._seconds_per_call), least)
        return max(min(calls, meter.left), 0)

    def spend[Result](self, work: Callable[[int], Result], up_to_share: float = 1.0) -> Result:
        """Run `work` with the calls that it may make, possibly none, and count those that it made."""
        meter, before = self._meter, self._model.calls
        started = self._clock.spent if self._is_timed else 0.0
        result = work(self.calls_left(up_to_share))
        spent = self._model.calls - before
        meter.calls += spent
        if self._is_timed and spent:
            self._seconds_per_call = max((self._clock.spent - started) / spent, 0.5 * self._seconds_per_call)
        return result
