"""The agents, games and sets that a report is about."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.runs.wording import agent_words
from hyperheur.studies.records import Experiment
from hyperheur.studies.results import Results

ALL_GAMES, CHOSEN_GAMES = "all games", "chosen games"
_LONGEST_HINT = 240


def check_names(kind: str, names: Sequence[str], valid: Sequence[str]) -> None:
    for name in names:
        if name not in valid:
            hint = textwrap.shorten(suggestion(name, valid), _LONGEST_HINT, placeholder=" ...")
            raise HyperheurError(f"the experiment has no {kind} called {name!r}. {hint}".strip())


def chosen_agents(experiment: Experiment, agents: Sequence[str]) -> list[str]:
    """Each may be named by its label, or as the report shows it."""
    labels = [agent.label for agent in experiment.agents]
    shown = {agent_words(label): label for label in labels}
    check_names("agent", [agent for agent in agents if agent not in labels], list(shown))
    return list(dict.fromkeys(agent if agent in labels else shown[agent] for agent in agents)) or labels


def with_games(results: Results, names: Sequence[str]) -> Results:
    """Only these games and sets. A set that loses a game is dropped, so that a part never passes for the whole."""
    every = results.experiment.games
    known = {game.name: (game.name, *game.sets, ALL_GAMES) for game in every}
    check_names("game or set", names, [name for each in known.values() for name in each])
    kept = {game for game, each in known.items() if not set(each).isdisjoint(names)}
    cut = {name for game in every if game.name not in kept for name in game.sets}
    games = [
        game.model_copy(update={"sets": [name for name in game.sets if name not in cut]})
        for game in every
        if game.name in kept
    ]
    experiment = results.experiment.model_copy(update={"games": games})
    return replace(results, experiment=experiment, results=[result for result in results if result.game in kept])


def game_sets(experiment: Experiment, is_filtered: bool) -> dict[str, set[str]]:
    """All of its games first, unless the only named set is just that."""
    sets: dict[str, set[str]] = {}
    for game in experiment.games:
        for name in game.sets:
            sets.setdefault(name, set()).add(game.name)
    every = {game.name for game in experiment.games}
    if list(sets.values()) == [every]:
        return sets
    whole = ALL_GAMES if not is_filtered else CHOSEN_GAMES if len(every) > 1 else experiment.games[0].name
    return {whole: every, **sets}
