"""What an agent may spend on one move."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from hyperheur.errors import HyperheurError

Unit = Literal["ms", "calls"]

_LIMITS = {"ms": 60_000, "calls": 10**9}


@dataclass(frozen=True)
class Budget:
    """Milliseconds of the controller's CPU time, or forward-model calls."""

    amount: int
    unit: Unit

    @classmethod
    def parse(cls, text: str) -> Budget:
        written = re.fullmatch(r"\s*([0-9]{1,12})\s*(ms|calls?)\s*", str(text).lower())
        if not written:
            raise HyperheurError(f"a budget is a whole number and a unit, such as 40ms or 900calls, not {text!r}")
        amount, unit = int(written[1]), "ms" if written[2] == "ms" else "calls"
        if not 1 <= amount <= _LIMITS[unit]:
            raise HyperheurError(f"a budget must be from 1 to {_LIMITS[unit]:,} {unit}, not {text!r}")
        return cls(amount, cast(Unit, unit))

    @property
    def is_real_time(self) -> bool:
        return self.unit == "ms"

    def __str__(self) -> str:
        return f"{self.amount}{self.unit}"
