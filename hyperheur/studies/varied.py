"""The settings that an experiment varies, and each agent's value for them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from hyperheur.studies.records import AgentEntry

Value = bool | int | float | str | None


def varied_settings(agents: Sequence[AgentEntry]) -> dict[str, dict[str, Value]]:
    """By setting, then by agent's label. An agent that has no such setting has None.

    Where agents do not record what was varied, it is what differs among those of the same name.
    """
    values = {agent.label: _settings(agent) for agent in agents}
    keys = [key for agent in agents for key in flattened(agent.varied)]
    namesakes: dict[str, list[dict[str, Value]]] = {}
    for agent in agents:
        if not agent.varied:
            namesakes.setdefault(agent.name, []).append(values[agent.label])
    for group in namesakes.values():
        every = dict.fromkeys(key for settings in group for key in settings)
        keys += [key for key in every if len({settings.get(key) for settings in group}) > 1]
    return {key: {label: settings.get(key) for label, settings in values.items()} for key in dict.fromkeys(keys)}


def _settings(agent: AgentEntry) -> dict[str, Value]:
    """A list becomes JSON, so that results can be grouped by it."""
    flat = flattened(agent.settings | ({"carry": agent.carry} if agent.learns else {}) | agent.varied)
    return {key: json.dumps(v, ensure_ascii=False) if isinstance(v, list | tuple) else v for key, v in flat.items()}


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Under the dotted keys that `--set` takes."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
