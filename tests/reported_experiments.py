"""Folders of made-up results, for reports to read."""

import json
import shutil
from pathlib import Path

import numpy as np

from hyperheur.runs.records import FORMAT
from hyperheur.studies.published import read_published
from hyperheur.studies.results import EXPERIMENT_FILE, PUBLISHED_FILE, RESULTS_FILE

DISSERTATION = Path(__file__).parent.parent / "experiments" / "published" / "dissertation.csv"
OUTCOMES = {"W": "win", "L": "loss", "D": "disqualified", "E": "error", "C": "error"}  # C is the agent's own crash
ODD_NAMES = ["=1+1", "<b>a|b</b>", r"[red]$\x_{$ 100%", "*`é游\x1b#", "W" * 70, "a/long/path_" * 9]


def result(agent, game, level, run, outcome, score, agents_fault=False):
    fault = {"error": "ValueError: boom\n    ^^^", "agents_fault": agents_fault} if outcome == "error" else {}
    key = {"agent": agent, "game": game, "level": level, "run": run, "seed": 1000 * level + run}
    return {**key, "outcome": outcome, "score": score, "ticks": 1, **fault}


def played(agent, game, *levels, scores=None):
    """Each level is a letter of OUTCOMES for each run, or a dot for a run that is missing."""
    points = {"W": 1, "L": 0, "D": -1000, "E": 0, "C": 0}
    return [
        result(agent, game, level, run, OUTCOMES[letter], scores[run - 1] if scores else points[letter], letter == "C")
        for level, letters in enumerate(levels)
        for run, letter in enumerate(letters, 1)
        if letter != "."
    ]


def stored(*groups, folder="results", sets=None, agents=None, games=(), **facts):
    """The plan is the smallest that holds the results, and the `agents` and `games` that are named besides."""
    results, agents = [each for group in groups for each in group], agents or {}
    levels = list(range(1 + max((each["level"] for each in results), default=0)))
    experiment = {
        "format": FORMAT,
        "versions": {},
        "title": "A trial",
        "seed": 1,
        "budget": "900calls",
        "runs": max((each["run"] for each in results), default=1),
        "learner_has_own_core": False,
        "agents": [
            {"label": label, "name": "rhea", "settings": {}, **agents.get(label, {})}
            for label in dict.fromkeys([*(each["agent"] for each in results), *agents])
        ],
        "games": [
            {"name": game, "sets": [name for name in sets or {} if game in sets[name]], "levels": levels}
            for game in dict.fromkeys([*(each["game"] for each in results), *games])
        ],
    }
    path = Path(folder)
    path.mkdir(exist_ok=True)
    (path / EXPERIMENT_FILE).write_text(json.dumps(experiment | facts), encoding="utf-8")
    lines = (json.dumps(each, separators=(",", ":")) + "\n" for each in results)
    with (path / RESULTS_FILE).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)
    return path


def oddly_named():
    games = [played(agent, game, "WL") for agent in ODD_NAMES for game in ODD_NAMES]
    return stored(*games, title=ODD_NAMES[1] + ODD_NAMES[4], sets={ODD_NAMES[2] + ODD_NAMES[5]: ODD_NAMES[:1]})


def as_published(folder="results"):
    """200 runs a game, with exactly the dissertation's win rates and mean scores."""
    random, results, figures = np.random.default_rng(1), [], read_published(DISSERTATION)
    for (agent, game), figure in figures.items():
        wins = random.permutation(200) < round(200 * figure.win_rate)
        noise = random.normal(0, figure.score_sd, 200)
        scores = figure.mean_score + noise - noise.mean()
        for place, (won, score) in enumerate(zip(wins, scores.tolist(), strict=True)):
            results.append(result(agent, game, place // 40, place % 40 + 1, "win" if won else "loss", score))
    games = list(dict.fromkeys(game for _, game in figures))
    path = stored(results, folder=folder, sets={"first-half": games[:10], "second-half": games[10:]})
    shutil.copy(DISSERTATION, path / PUBLISHED_FILE)
    return path


def swept(populations=(20, 5, 10), games=("g", "h", "i"), runs=10, levels=2, recorded=True, folder="results"):
    """RHEA by population and selection, beside `random`. It wins more often with more plans, and with lexicase."""
    random, agents, results = np.random.default_rng(1), {"random": {"name": "random"}}, []
    chances = {"random": 0.1}
    for population in populations:
        for selection, gain in (("tournament", 0), ("lexicase", 0.2)):
            label = f"rhea population={population} gp.selection={selection}"
            varied = {"population": population, "gp.selection": selection} if recorded else {}
            settings = {"population": population, "depth": 10, "gp": {"selection": selection}}
            agents[label], chances[label] = {"settings": settings, "varied": varied}, population / 40 + gain
    for agent, chance in chances.items():
        for game in games:
            for place, won in enumerate((random.random(levels * runs) < chance).tolist()):
                outcome, score = "win" if won else "loss", 5 * won + place % 7
                results.append(result(agent, game, place // runs, place % runs + 1, outcome, score))
    return stored(results, folder=folder, agents=agents, sets={"easy": games[:2]})
