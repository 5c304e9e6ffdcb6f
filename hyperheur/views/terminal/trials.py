"""How a lasting tree did, in the words that `play`, `inspect` and the page share."""

from collections.abc import Sequence
from statistics import fmean

from hyperheur.runs.records import TrialRecord
from hyperheur.views.terminal.console import plain


def trial_lines(trials: Sequence[TrialRecord], levels: Sequence[int | str]) -> list[str]:
    """A sentence, then a line for each of the run's levels that was tried, and one for the rest."""
    if not trials:
        return ["There was no time for a trial, so how it does from a level's start is not known."]
    by_level = {level: [trial for trial in trials if trial.level == level] for level in dict.fromkeys(levels)}
    lines = ["Frozen, in simulated games from the level's start:"]
    lines += [f"  level {level}: {_tally(own)}" for level, own in by_level.items() if own]
    if untried := [str(level) for level, own in by_level.items() if not own]:
        lines.append(f"  level{'s' * (len(untried) > 1)} {', '.join(untried)}: not tried")
    return [plain(line) for line in lines]


def _tally(trials: Sequence[TrialRecord]) -> str:
    wins = sum(trial.outcome == "win" for trial in trials)
    ticks, score = fmean(trial.ticks for trial in trials), fmean(trial.score for trial in trials)
    mean = " on average" if len(trials) > 1 else ""
    return f"won {wins} of {len(trials)}, with score {round(score, 1):g} after {ticks:.0f} ticks{mean}"
