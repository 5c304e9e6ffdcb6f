"""The tables of an experiment's report, as data that every form of it shows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean

from hyperheur.analysis.comparison import BY_RUN, Comparison
from hyperheur.analysis.standings import notes
from hyperheur.analysis.standings.champions import champion_rows, template_rows
from hyperheur.analysis.standings.differences import differences
from hyperheur.analysis.standings.pairs import MEASURES, PairTests, Row
from hyperheur.analysis.standings.samples import GameSamples, WeightedSample, game_samples
from hyperheur.analysis.standings.selection import chosen_agents, game_sets, with_games
from hyperheur.analysis.standings.sweeps import sweep_points
from hyperheur.analysis.standings.training import training_rows, training_summary
from hyperheur.analysis.standings.verdict import verdict
from hyperheur.analysis.statistics import F1_POINTS, SIGNIFICANCE, deviation, f1_points, places
from hyperheur.displayable import Displayable
from hyperheur.runs.wording import budget_words
from hyperheur.studies.published import Published, read_published
from hyperheur.studies.results import Results, load_results
from hyperheur.vgdl.library import Location

MOST_MATCHES = 50_000  # pairs of agents times games

_BEATS = f"In how many games the row's agent beats the agent of each number, two-sided at {SIGNIFICANCE:.0%}."
_HOLM = "Where a test is corrected, Holm's family is every game and every pair of agents."
TABLES = {  # title and caption, by name
    "training": (
        "Training and test",
        "The last column is the most that was new to the champions: the game, its levels, or only the seeds.",
    ),
    "ranking": (
        "F1 ranking and win rates",
        f"Each game ranks the agents by win rate, then score, for {', '.join(map(str, F1_POINTS))} points. "
        "Agents that tie on both share the points of their places equally. Brackets hold 95% intervals.",
    ),
    "scores": (
        "Scores",
        "Means over games, with 95% intervals. Games with large scores rule the plain mean; "
        "the scaled one puts each game's lowest score at 0 and its highest at 1.",
    ),
    "sweeps": (
        "Wins and scores by setting",
        "Within a group, only the named setting changes. Means over games, with 95% intervals.",
    ),
    "differences": (
        "Differences between agents",
        "The first agent less the second, on the levels and seeds that both played; win rates are in points. "
        "Brackets hold 95% bootstrap intervals from n games or runs, not corrected for the number of pairs. "
        "They are too narrow where n is below about eight.",
    ),
    "differing_games": (
        "Games in which two agents differ",
        f"Where one agent is significantly better, two-sided at {SIGNIFICANCE:.0%}. {_HOLM} "
        "Between equal agents, the uncorrected test may still name one game in twenty.",
    ),
    "run_tests": (
        "Tests over GP runs",
        "Mann-Whitney's U, and Vargha and Delaney's A: the chance that a run of the first is higher. Over several "
        f"games a run is its mean, with scores scaled. Holm's family is every pair; * marks p < {SIGNIFICANCE}.",
    ),
    "champions": ("Champions", "Means over GP runs. Calls are all of a run's simulated steps; size is in nodes."),
    "templates": (
        "Templates in evolved champions",
        "The win rate of the champions that hold a template, and its lead in points over all champions of the same "
        "games. This shows what goes with winning; to test a template, compare sets with it and without.",
    ),
    "game_wins": ("Win rates by game", "Brackets hold 95% intervals."),
    "game_scores": ("Scores by game", "Means with 95% intervals, and standard deviations."),
    "wins_counts": ("Games in which one agent wins significantly more often", f"{_BEATS} {_HOLM}"),
    "score_counts": ("Games in which one agent scores significantly more", f"{_BEATS} {_HOLM}"),
    "paired_tests": (
        "Paired tests across games",
        "n counts pairs of runs for McNemar and games for Wilcoxon; the first agent is ahead in some and behind in "
        "others. The effect is the difference in win rate for McNemar, and the rank-biserial correlation for Wilcoxon. "
        f"Holm's family is every pair of agents; * marks p < {SIGNIFICANCE}.",
    ),
    "game_tests": (
        "Tests by game",
        "U, Vargha and Delaney's A and the first p are Mann-Whitney's, uncorrected. The rest is the paired test: "
        f"McNemar on wins, Wilcoxon on scores. {_HOLM} * marks each p < {SIGNIFICANCE}.",
    ),
}
_OF_CHAMPIONS = ("training", "run_tests", "champions", "templates")  # A report has these only if they have rows.


@dataclass(frozen=True)
class Table:
    """Every row has the same keys. What is unknown is None, and an interval is NAME_low and NAME_high."""

    title: str
    caption: str
    rows: list[Row]


@dataclass(frozen=True, repr=False)
class Report(Displayable):
    folder: Path
    title: str
    summary: str
    notes: list[str]
    agents: list[str]  # those with a finished game
    tables: dict[str, Table]
    training: str = ""  # what champions were trained on and tested on
    comparison: Comparison | None = None  # of the folder of `evolve`
    verdict: list[str] = field(default_factory=list)  # sentences: who leads, by how much, and who cannot be told apart

    @property
    def opening(self) -> list[str]:
        """The paragraphs that come before the tables."""
        return [text for text in (" ".join(self.verdict), self.summary, *self.notes) if text]

    def __repr__(self) -> str:
        return f"<Report of {str(self.folder)!r}, with the tables {', '.join(self.tables)}>"


def report(
    source: Location | Results,
    *,
    published: Location | None = None,
    agents: Sequence[str] = (),
    games: Sequence[str] = (),
    against: Sequence[str] = (),
) -> Report:
    """The tables of an experiment, finished or not.

    `published` takes the place of the folder's published.csv. With `agents`, only those are ranked and compared.
    `games` keeps only those games and sets, and `against` only those varied settings in the table of sweeps.
    """
    agents, games, against = ([names] if isinstance(names, str) else names for names in (agents, games, against))
    whole = source if isinstance(source, Results) else load_results(source, actions=False)
    results = with_games(whole, games) if games else whole
    chosen = chosen_agents(results.experiment, agents)
    summary, kept, planned = _summary(results, chosen), len(results.experiment.games), len(whole.experiment.games)
    if games:
        summary = f"Filtered to {notes.listed(dict.fromkeys(games))}: {kept:,} of {planned:,} games. {summary}"
    return _report(results, summary, chosen, game_sets(results.experiment, kept < planned), published, against)


def _report(
    results: Results,
    summary: str,
    chosen: Sequence[str],
    sets: dict[str, set[str]],
    published: Location | None,
    against: Sequence[str],
) -> Report:
    experiment = results.experiment
    path = results.published if published is None else Path(published).expanduser()
    figures = read_published(path) if path else {}
    finishers = {result.agent for result in results if result.counts}
    present = [agent for agent in chosen if agent in finishers]
    games, points = game_samples(results, present), sweep_points(experiment, present, against)
    remarks = [
        *notes.coverage_notes(experiment, chosen, present, games),
        *notes.outcome_notes(results, chosen),
        *notes.fairness_notes(experiment, present),
        *notes.published_notes(figures, experiment, present, games),
    ]

    rows: dict[str, list[Row]] = {name: [] for name in TABLES}
    for name, members in sets.items():
        if ranked := [game for game in games if game.is_ranked and game.name in members]:
            samples = {agent: WeightedSample.joined([game.samples[agent] for game in ranked]) for agent in present}
            rows["ranking"] += _ranking(name, ranked, samples, figures, is_whole=len(ranked) == len(members))
            rows["scores"] += _scores(name, ranked, samples, figures)
            rows["sweeps"] += [_sweep(name, ranked, point, samples[point["agent"]]) for point in points]
    for game in games:
        rows["game_wins"] += _game_wins(game, figures)
        rows["game_scores"] += _game_scores(game, figures)
    if math.comb(len(present), 2) * len(games) > MOST_MATCHES:
        remarks.append(
            f"No tests are made past {MOST_MATCHES:,} pairs of agents times games. Choose some with --agent."
        )
    else:
        tests = PairTests(present, games)
        rows["paired_tests"] = tests.across_games(sets)
        rows["differences"] = differences(present, games, sets)
        for measure in MEASURES:
            rows[f"{measure}_counts"] = tests.counts(measure, figures)
            rows["differing_games"] += tests.differing_games(measure)
            rows["game_tests"] += tests.by_game[measure]
    rows["training"], rows["templates"] = list(training_rows(experiment)), template_rows(results, present)
    comparison = Comparison.of(results, present) if experiment.scope and rows["ranking"] else None
    if comparison:
        rows["champions"] = list(champion_rows(comparison))
        rows["run_tests"] = [_run_test(asdict(test)) for test in comparison.differences if test.test == BY_RUN]
    names = [name for name in TABLES if rows[name] or name not in _OF_CHAMPIONS]
    rows = {name: [_tidy(row) for row in each] for name, each in rows.items()}
    tables = {name: Table(*TABLES[name], rows[name]) for name in names}
    training = training_summary(experiment)
    summary, opening = f"{summary} {training}".strip(), verdict(rows, experiment.scope)
    return Report(results.folder, experiment.title, summary, remarks, present, tables, training, comparison, opening)


def _run_test(test: Row) -> Row:
    return {"a" if key == "effect" else key: value for key, value in test.items() if key != "test"}


def _tidy(row: Row) -> Row:
    """Without the noise of rounding, which would show as 0.36949999999999994."""
    return {name: float(f"{value:.12g}") if isinstance(value, float) else value for name, value in row.items()}


def _summary(results: Results, chosen: Sequence[str]) -> str:
    experiment = results.experiment
    planned = experiment.planned * len(chosen) // max(len(experiment.agents), 1)
    stored = sum(result.agent in chosen for result in results)
    count = f"Unfinished: {stored:,} of {planned:,} results" if stored < planned else f"All {planned:,} results"
    runs = f"{'GP runs' if experiment.scope else 'Runs a level'}: {experiment.runs:,}"
    if experiment.episodes > 1:
        runs += f", each with {experiment.episodes:,} games a level"
    return f"{count}, at {budget_words(experiment.budget)} a move. {runs}. Seed: {experiment.seed}."


def _win_rate(sample: WeightedSample, published: float | None) -> Row:
    gap = None if published is None else round(sample.standing[0] - published, 12) + 0.0
    return sample.win_rate.columns("win_rate") | {"published_win_rate": published, "gap": gap}


def _points(game: GameSamples) -> dict[str, float]:
    standings = [sample.standing for sample in game.samples.values()]
    return dict(zip(game.samples, f1_points(standings), strict=True)) if game.is_ranked else {}


def _published_mean(figures: Published, agent: str, games: Sequence[GameSamples], name: str) -> float | None:
    """Over exactly our games, or not at all."""
    values = [getattr(figures.get((agent, game.name)), name, None) for game in games]
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(games) else None


def _published_points(figures: Published, agents: Sequence[str], games: Sequence[GameSamples]) -> dict[str, float]:
    """Points depend on the rivals, so these need a figure for every agent on every game."""
    if any((agent, game.name) not in figures for agent in agents for game in games):
        return {}
    points = []
    for game in games:
        rivals = [figures[agent, game.name] for agent in agents]
        has_scores = all(rival.mean_score is not None for rival in rivals)
        points.append(f1_points([(each.win_rate, has_scores * (each.mean_score or 0)) for each in rivals]))
    return dict(zip(agents, map(sum, zip(*points, strict=True)), strict=True))


def _ranking(
    name: str, games: Sequence[GameSamples], samples: dict[str, WeightedSample], figures: Published, is_whole: bool
) -> list[Row]:
    points, published_points = [_points(game) for game in games], _published_points(figures, list(samples), games)
    totals = {agent: sum(each[agent] for each in points) for agent in samples}
    rows = []
    for (agent, total), span in zip(totals.items(), places([[total] for total in totals.values()]), strict=True):
        whole_set = figures.get((agent, name)) if is_whole else None
        published = whole_set.win_rate if whole_set else _published_mean(figures, agent, games, "win_rate")
        rows.append(
            {"set": name, "games": len(games), "place": span.start + 1, "agent": agent}
            | {"f1": total, "published_f1": published_points.get(agent)}
            | _win_rate(samples[agent], published)
        )
    return sorted(rows, key=lambda row: row["place"])


def _scores(
    name: str, games: Sequence[GameSamples], samples: dict[str, WeightedSample], figures: Published
) -> Iterator[Row]:
    for agent, sample in samples.items():
        yield (
            {"set": name, "games": len(games), "agent": agent, "runs": len(sample.score)}
            | sample.mean_score.columns("score")
            | {"published_score": _published_mean(figures, agent, games, "mean_score")}
            | sample.mean_scaled_score.columns("scaled_score")
        )


def _sweep(name: str, games: Sequence[GameSamples], point: Row, sample: WeightedSample) -> Row:
    return (
        {"set": name, "games": len(games), **point}
        | sample.win_rate.columns("win_rate")
        | sample.mean_score.columns("score")
        | sample.mean_scaled_score.columns("scaled_score")
    )


def _game_wins(game: GameSamples, figures: Published) -> Iterator[Row]:
    points = _points(game)
    for agent, sample in game.samples.items():
        yield (
            {"game": game.name, "agent": agent, "levels": game.levels[agent], "runs": len(sample.won)}
            | {"f1": points.get(agent)}
            | _win_rate(sample, _published_mean(figures, agent, [game], "win_rate"))
        )


def _game_scores(game: GameSamples, figures: Published) -> Iterator[Row]:
    for agent, sample in game.samples.items():
        yield (
            {"game": game.name, "agent": agent}
            | sample.mean_score.columns("score")
            | {"sd": deviation(sample.score, sample.weights)}
            | {"published_score": _published_mean(figures, agent, [game], "mean_score")}
            | {"published_sd": _published_mean(figures, agent, [game], "score_sd")}
        )
