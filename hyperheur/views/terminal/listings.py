"""The tables of an inspection, as data that the terminal, the page and `--json` all show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hyperheur.analysis.decisions import Decision
from hyperheur.analysis.inspection import LASTING, InspectedTree, Inspection
from hyperheur.search.lookahead import WIN_VALUE
from hyperheur.vgdl.actions import Action
from hyperheur.views.terminal.console import plain
from hyperheur.views.terminal.trials import trial_lines

_EPISODE_KEYS = {"level", "seed", "outcome", "score", "ticks", "generations"}
_SHARES = ("share", "share_of_moves", "share_of_population")
_WIN_VALUE_IN_SIGHT = WIN_VALUE / 100  # A mean above this holds a win, even if few lookaheads found it.


@dataclass(frozen=True)
class Listing:
    title: str
    rows: list[dict[str, Any]]
    importance: list[float] | None = None  # of each row, for when not all can be shown

    @property
    def columns(self) -> list[str]:
        """Those that say something."""
        names = self.rows[0] if self.rows else ()
        return [
            name
            for name in names
            if any(_cell(name, row[name]) for row in self.rows)
            and (name != "episode" or any(row[name] for row in self.rows))
        ]

    def is_text(self, column: str) -> bool:
        return any(isinstance(row[column], str | bool) for row in self.rows)

    def cells(self, most: int | None = None) -> list[list[str]]:
        """With `most`, the most important rows; if none matters more than another, an even sample."""
        count, columns = len(self.rows), self.columns
        if most is None or count <= most:
            kept = list(range(count))
        elif importance := self.importance:
            kept = sorted(sorted(range(count), key=lambda place: -importance[place])[:most])
        else:
            kept = [round(step * (count - 1) / (most - 1)) for step in range(most)]
        return [[_cell(name, self.rows[place][name]) for name in columns] for place in kept]


def number(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e7 else f"{value + 0.0:.4g}"


def _cell(column: str, value: Any) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case float():
            return f"{value:.0%}" if column in _SHARES else number(value)
    return plain(str(value))


def describe(inspected: InspectedTree) -> str:
    facts = [f"{len(inspected.tree)} nodes", f"height {inspected.tree.height}"]
    facts += [] if inspected.generation is None else [f"generation {inspected.generation}"]
    measure = "fixed fitness" if inspected.place == LASTING else "fitness"
    facts += [] if inspected.fitness is None else [f"{measure} {number(inspected.fitness)}"]
    return f"{_name(inspected).capitalize()}: {', '.join(facts)}"


def trials_of(inspection: Inspection, inspected: InspectedTree) -> list[str]:
    """How it did from the levels' starts, if it is the lasting tree."""
    is_lasting = inspected.place == LASTING
    return trial_lines(inspected.trials, inspection.run.info.levels) if is_lasting and inspection.run else []


def _name(inspected: InspectedTree) -> str:
    if inspected.place == LASTING:
        return "the lasting tree"
    kind, place = inspected.place
    return "the formula" if (kind, place, inspected.fitness) == ("rank", 1, None) else f"{kind} {place}"


def overview(inspection: Inspection, inspected: InspectedTree) -> dict[str, Listing]:
    episodes = inspection.run.episodes if inspection.run else []
    return {
        "episodes": Listing(
            "Episodes",
            [{"episode": place, **episode.model_dump(include=_EPISODE_KEYS)} for place, episode in enumerate(episodes)],
        ),
        "champions": _champions(inspection),
        "generations": Listing(
            "Fitness and size by generation", [each.model_dump() for each in inspection.generations]
        ),
        "sizes": _sizes(inspection),
        "templates": _templates(inspection, inspected),
    }


def _champions(inspection: Inspection) -> Listing:
    rows = [
        {
            "champion": place,
            "episode": period.episode,
            "tick": period.tick,
            "moves": period.moves,
            "generation": period.champion.generation,
            "fitness": period.champion.fitness,
            "fixed_fitness": period.fixed_fitness,
            "size": len(period.champion.tree),
            "formula": inspection.formula(period.champion.tree),
        }
        for place, period in enumerate(inspection.history, 1)
    ]
    longest = inspection.longest_serving()
    notable = [inspection.history[-1].champion.place, longest[0].place] if longest else []
    importance = [
        float("inf") if period.fixed_fitness is not None or period.champion.place in notable else period.moves
        for period in inspection.history
    ]
    return Listing("Champions", rows, importance)


def _sizes(inspection: Inspection) -> Listing:
    best = inspection.best_by_size() if len(inspection.population) > 1 else []
    rows = [
        {
            "size": len(inspected.tree),
            "fitness": inspected.fitness,
            "rounds": inspected.rounds or None,
            "rank": inspected.place[1],
            "pareto": is_unbeaten,
            "formula": inspection.formula(inspected.tree),
        }
        for inspected, is_unbeaten in best
    ]
    importance = [float("inf") if is_unbeaten else -inspected.place[1] for inspected, is_unbeaten in best]
    return Listing("Size against fitness: the last population's best tree of each size", rows, importance)


def _templates(inspection: Inspection, inspected: InspectedTree) -> Listing:
    uses = inspection.template_use(inspected.tree)
    rows = [
        {
            "template": use.name,
            "in_this_tree": use.in_tree,
            "share_of_moves": use.share_of_moves,
            "share_of_population": use.share_of_population,
        }
        for use in uses
    ]
    return Listing(f"Template use (this tree: {_name(inspected)})", rows, [float(use.in_tree > 0) for use in uses])


def explanation(inspection: Inspection, decision: Decision, taken: Action | None) -> dict[str, Listing]:
    terms = [
        {
            "term": inspection.formula(term.tree),
            "value": term.value,
            "share": term.share,
            **{action.name: change for action, change in term.changes.items()},
        }
        for term in sorted(decision.terms, key=lambda term: -term.share)
    ]
    return {
        "actions": Listing("Each action's value, by the run's lookahead", _actions(decision.action_values, taken)),
        "terms": Listing("Each term's value, and its change after one step of each action", terms),
    }


def _actions(values: Mapping[Action, float], taken: Action | None) -> list[dict[str, Any]]:
    best = max(values.values(), default=0.0)
    return [
        {
            "action": action.name,
            "value": value,
            "behind_best": best - value,
            "taken": action == taken,
            "in_sight": None if abs(value) < _WIN_VALUE_IN_SIGHT else "a win" if value > 0 else "a loss",
        }
        for action, value in sorted(values.items(), key=lambda pair: -pair[1])
    ]
