"""Agents as points on lines, along each setting that an experiment varies."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from hyperheur.analysis.standings.pairs import Row
from hyperheur.analysis.standings.selection import check_names
from hyperheur.studies.records import AgentEntry, Experiment
from hyperheur.studies.varied import Value, varied_settings


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def value_text(value: Value) -> str:
    """As in an agent's label."""
    return str(value).lower() if isinstance(value, bool) or value is None else str(value)


def sweep_points(experiment: Experiment, agents: Sequence[str], settings: Sequence[str]) -> list[Row]:
    """By setting, line and value. Along a line, only that setting changes."""
    swept = [agent for agent in experiment.agents if not agent.is_control]
    varied = varied_settings(swept)
    check_names("varied setting", settings, list(varied))
    entries = [agent for agent in swept if agent.label in agents]
    return [point for key in dict.fromkeys(settings or varied) for point in _points(key, varied, entries)]


def _points(key: str, varied: Mapping[str, Mapping[str, Value]], entries: Sequence[AgentEntry]) -> Iterator[Row]:
    # None is a value, such as "no limit", for an agent whose namesakes have another.
    names = {agent.name for agent in entries if varied[key][agent.label] is not None}
    agents = [agent for agent in entries if agent.name in names]
    values = {agent.label: varied[key][agent.label] for agent in agents}
    order = list(dict.fromkeys(values.values()))
    if len(order) < 2:
        return
    if all(map(is_number, order)):
        order.sort(key=lambda value: float(value or 0))
    lines = {agent.label: _line(agent, key, varied) for agent in agents}
    taken = Counter((lines[label], value) for label, value in values.items())
    lines = {label: line if taken[line, values[label]] == 1 else label for label, line in lines.items()}
    line_order, lengths = list(dict.fromkeys(lines.values())), Counter(lines.values())
    # Where the plan swept nothing, a lone point is only an agent that differs from the others in several settings.
    kept = [agent.label for agent in agents if agent.varied or lengths[lines[agent.label]] > 1]
    for label in sorted(kept, key=lambda label: (line_order.index(lines[label]), order.index(values[label]))):
        yield {"setting": key, "line": lines[label], "value": values[label], "agent": label}


def _line(agent: AgentEntry, key: str, varied: Mapping[str, Mapping[str, Value]]) -> str:
    """A swept agent's label also tells it from those of another sweep, whose fixed settings may differ."""
    label, own = f" {agent.label} ", f" {key}={value_text(varied[key][agent.label])} "
    if agent.varied and own in label:
        return label.replace(own, " ").strip() or agent.name
    others = ((other, values[agent.label]) for other, values in varied.items() if other != key)
    return " ".join(
        [agent.name, *(f"{other}={value_text(value)}" for other, value in others if value not in (None, ""))]
    )
