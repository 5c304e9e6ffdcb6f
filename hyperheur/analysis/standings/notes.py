"""What the reader of a report must know before trusting its figures."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from hyperheur.analysis.standings.samples import GameSamples
from hyperheur.runs.wording import agent_words, budget_words
from hyperheur.studies.published import Published
from hyperheur.studies.records import Experiment, Result, describe
from hyperheur.studies.results import Results

_MOST_NAMES, _LONGEST_ERROR = 12, 200

_PLACEMENTS = {
    "process": "had a core of its own, which GVGAI's competition does not allow",
    "inline": "worked within the controller's time, on one core, as GVGAI's competition asks",
    None: "worked on top of the budget, which counts only the controller",
}


def listed(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - _MOST_NAMES} more" if len(every) > _MOST_NAMES else ""
    return ", ".join(every[:_MOST_NAMES]) + more


def _counted(results: Sequence[Result]) -> str:
    return listed(f"{name} ({count:,})" for name, count in Counter(agent_words(each.agent) for each in results).items())


def _errors(errors: Sequence[Result]) -> str:
    cause = (errors[0].error or "").strip().partition("\n")[0][:_LONGEST_ERROR]
    return f"{_counted(errors)}. The first is {describe(errors[0].key)}: {cause}"


def outcome_notes(results: Results, chosen: Sequence[str]) -> Iterator[str]:
    errors = [each for each in results if each.outcome == "error" and each.agent in chosen]
    if own := [each for each in errors if each.counts]:
        yield f"Errors of an agent's own count as losses, with GVGAI's penalty as their score: {_errors(own)}"
    if others := [each for each in errors if not each.counts]:
        yield f"Errors that are not the agent's are left out, and are not losses: {_errors(others)}"
    if disqualified := [each for each in results if each.outcome == "disqualified" and each.agent in chosen]:
        yield f"Disqualifications count as losses, with GVGAI's penalty as their score: {_counted(disqualified)}."


def coverage_notes(
    experiment: Experiment, chosen: Sequence[str], agents: Sequence[str], games: Sequence[GameSamples]
) -> Iterator[str]:
    if not agents:
        yield "No game has been finished yet."
        return
    if absent := listed(agent_words(agent) for agent in chosen if agent not in agents):
        yield f"Left out, with no finished game: {absent}."
    ranked = {game.name: game for game in games if game.is_ranked}
    if unranked := listed(game.name for game in experiment.games if game.name not in ranked):
        advice = " Choose fewer agents with --agent to rank more games." if len(games) > len(ranked) else ""
        yield f"Left out of the ranking and overall means, with no level played by every agent: {unranked}.{advice}"
    partial = [game for game in ranked.values() if game.shared_levels < game.planned_levels]
    if levels := listed(f"{game.name} ({game.shared_levels} of {game.planned_levels})" for game in partial):
        yield f"Means cover only the levels that every agent has played: {levels}."
    per_level = experiment.runs * (1 if experiment.scope else experiment.episodes)
    if any(game.played.sum() < len(agents) * game.planned_levels * per_level for game in games):
        yield (
            "Some runs are missing. Means give each level, and each game, the same weight whatever its count. "
            "Tests use only the seeds that both agents have played."
        )


def fairness_notes(experiment: Experiment, agents: Sequence[str]) -> Iterator[str]:
    entries = [agent for agent in experiment.agents if agent.label in agents]
    if budgets := listed(f"{agent_words(each.label)} ({budget_words(each.budget)})" for each in entries if each.budget):
        yield f"These have a budget of their own: {budgets}."
    if experiment.scope:
        yield "One GP run is one sample, however many games its champion played, so Wilcoxon stands in for McNemar."
    for placement, words in _PLACEMENTS.items():
        placed = (agent for agent in entries if agent.learns and experiment.placement_of(agent) == placement)
        if learners := listed(agent_words(agent.label) for agent in placed):
            yield f"The learner {words}: {learners}."
    carrying = (agent for agent in entries if agent.carry != "none")
    if carriers := listed(f"{agent_words(agent.label)} (across {agent.carry})" for agent in carrying):
        yield (
            f"The population was carried along: {carriers}. The games of one run then depend on each other, "
            "so intervals and p-values may be too small."
        )


def published_notes(
    published: Published, experiment: Experiment, agents: Sequence[str], games: Sequence[GameSamples]
) -> Iterator[str]:
    labels, authors = {agent.label for agent in experiment.agents}, dict.fromkeys(agent for agent, _ in published)
    if unused := listed(agent for agent in authors if agent not in labels):
        yield f"Published figures are unused, because no agent has exactly their name: {unused}."
    if matched := [agent for agent in agents if agent in authors]:
        lacking = (game.name for game in games if not any((agent, game.name) in published for agent in matched))
        if names := listed(lacking):
            yield f"Games with no published figure under exactly their name: {names}."
