"""Saying what champions were trained on and what they were tested on."""

from collections.abc import Iterator, Sequence

from hyperheur.analysis.standings.notes import listed
from hyperheur.analysis.standings.pairs import Row
from hyperheur.studies.records import Experiment, GameEntry

_MOST_LEVELS = 6
_NEW = {
    "game": "games that they never saw",
    "levels": "new levels under the rules that they were trained on",
    "seeds": "levels that they were trained on, with only the seeds new",
}


def _levels(game: GameEntry) -> str:
    labels = list(map(str, game.levels))
    if len(labels) > _MOST_LEVELS:
        return f"{len(labels):,} levels, {labels[0]} to {labels[-1]}"
    return f"level{'s' if len(labels) > 1 else ''} {', '.join(labels)}"


def levels_text(games: Sequence[GameEntry]) -> str:
    """Games with the same levels are named together."""
    groups: dict[str, list[str]] = {}
    for game in games:
        groups.setdefault(_levels(game), []).append(game.name)
    return "; ".join(f"{listed(names)} ({levels})" for levels, names in groups.items())


def training_summary(experiment: Experiment) -> str:
    """Empty if nothing was trained before play."""
    if not experiment.scope:
        return ""
    names = {game.name for game in experiment.games}
    trained = [game for game in experiment.training if experiment.scope == "general" or game.name in names]
    who = {"one game": "Champions", "each game": "Each game's own champions", "general": "General champions"}
    kinds = [
        f"{words}: {levels_text(games)}"
        for kind, words in _NEW.items()
        if (games := [game for game in experiment.games if game.unseen == kind])
    ]
    return f"{who[experiment.scope]} were trained on {levels_text(trained)}, and tested on {'; and on '.join(kinds)}."


def training_rows(experiment: Experiment) -> Iterator[Row]:
    """One for each game that was trained on or tested on."""
    trained, tested = ({game.name: game for game in games} for games in (experiment.training, experiment.games))
    for name in (trained | tested) if experiment.scope == "general" else tested if experiment.scope else ():
        yield {
            "scope": experiment.scope,
            "game": name,
            "trained_on": _levels(trained[name]) if name in trained else None,
            "tested_on": _levels(tested[name]) if name in tested else None,
            "new": tested[name].unseen if name in tested else None,
        }
