"""What the champions of an experiment are made of, and which of their templates win."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from hyperheur.analysis.comparison import Comparison
from hyperheur.analysis.standings.pairs import Row
from hyperheur.studies.results import Results
from hyperheur.trees.registry import built_in_members

_WORD = re.compile(r'"(?:\\.|[^"\\])*"|(\w+)')  # A sprite's name is in quotes, and may be a template's too.


def champion_rows(comparison: Comparison) -> Iterator[Row]:
    for name, runs in comparison.runs.items():
        if runs[0].champion:
            generations, calls = fmean(len(run.curve) for run in runs), round(fmean(run.calls for run in runs))
            costs = {"gp_runs": len(runs), "generations": generations, "calls": calls or None}
            yield {"of": "champions", "agent": name, **costs, **comparison.estimate(name, "size").columns("size")}


def template_rows(results: Results, agents: Sequence[str]) -> list[Row]:
    """Over evolved champions only. A champion that played several games counts once for each."""
    entries = [each for each in results.experiment.agents if each.label in agents]
    evolving = {each.label for each in entries if each.learns or (each.limit and each.limit.generations != 0)}
    wins: dict[str, dict[tuple[str, int, str], list[bool]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        if result.champion and result.agent in evolving:
            wins[result.game][result.agent, result.run, result.champion].append(result.won)
    if not wins:
        return []
    own = [member for each in entries if each.primitives for member in each.primitives.user_members]
    roles = {name: m.role for name, m in built_in_members().items()} | {member.name: member.role for member in own}
    holders: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for champions in wins.values():
        usual = fmean(map(fmean, champions.values()))
        for (_, _, formula), won in champions.items():
            for word in set(_WORD.findall(formula)):
                if roles.get(word) == "template":
                    holders[word].append((fmean(won), fmean(won) - usual))
    total = sum(map(len, wins.values()))
    rows: list[Row] = [
        {"of": total, "template": name, "champions": len(found), "share": len(found) / total}
        | {"win_rate": fmean(rate for rate, _ in found), "win_rate_lead": round(fmean(lead for _, lead in found), 12)}
        for name, found in holders.items()
    ]
    return sorted(rows, key=lambda row: (-row["champions"], row["template"]))
