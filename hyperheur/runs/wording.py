"""Stored values as people read them. Files, JSON and CSV keep the stored form."""

import re

from hyperheur.agents.human import HUMAN

_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd"}


def budget_words(budget: str) -> str:
    """900calls is "900 calls", and 3000calls is "3,000 calls"."""
    if not (parts := re.fullmatch(r"([0-9]{1,12})(ms|calls)", budget)):
        return budget
    return "1 call" if budget == "1calls" else f"{int(parts[1]):,} {parts[2]}"


def player_words(agent: str, budget: str) -> str:
    """A person has no budget to speak of."""
    return agent if agent == HUMAN else f"{agent} at {budget_words(budget)}"


def agent_words(label: str) -> str:
    """A plan that sweeps `name` gives labels such as "evolved name=gp", which is "evolved (gp)"."""
    return re.sub(r" name=(\S+)", r" (\1)", label)


def episode_words(episode: int, count: int) -> str:
    """With both the number that --episode takes, which starts at 0, and the place: "episode 1 (2nd of 3)"."""
    place = episode + 1
    ending = "th" if place % 100 in (11, 12, 13) else _ORDINAL_ENDINGS.get(place % 10, "th")
    return f"episode {episode} ({place}{ending} of {count})"
