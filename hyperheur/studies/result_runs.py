"""One result of an experiment as a run, which `inspect` and `replay` can show."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hyperheur.engine.game import Game, load_game
from hyperheur.errors import HyperheurError, suggestion
from hyperheur.runs.fingerprints import digest
from hyperheur.runs.recorder import describe_types
from hyperheur.runs.records import ChampionRecord, Episode, PopulationRecord, RunRecord
from hyperheur.runs.run import POPULATION_FILE, Run
from hyperheur.runs.storage import read_record
from hyperheur.studies.plan_games import RULES_PART, level_part
from hyperheur.studies.records import Result
from hyperheur.studies.results import TEXTS_FOLDER, Results
from hyperheur.vgdl.library import Location, read_source


@dataclass(frozen=True)
class ResultRun(Run):
    played: Game

    @property
    def cut_files(self) -> list[Path]:
        return []

    def game(self, episode: int = 0) -> Game:
        return self.played


def pick_result(results: Results, wanted: Mapping[str, Any]) -> Result:
    """The first that has these values. None stands for any."""
    found = [result for result in results if result.outcome != "error"]
    for key, value in wanted.items():
        known = dict.fromkeys(str(getattr(result, key)) for result in found)
        if value is not None and str(value) not in known:
            advice = suggestion(str(value), known)[:300]
            raise HyperheurError(f"{results.folder}: no such result has the {key} {value!r}. {advice}")
        found = [result for result in found if value is None or str(getattr(result, key)) == str(value)]
    if not found:
        raise HyperheurError(f"{results.folder}: no game has been finished yet")
    return found[0]


def as_run(results: Results, result: Result, games: Location | None = None) -> Run:
    """Its one champion is the tree that the agent had at the end."""
    experiment = results.experiment
    if result.ticks and not result.actions:
        raise HyperheurError(f"{results.folder}: it holds no moves; `inspect` opens each run's champion.txt")
    agent, game = next(each for each in experiment.agents if each.label == result.agent), _game(results, result, games)
    info = RunRecord(
        format=experiment.format,
        versions=experiment.versions,
        started="",
        game=result.game,
        levels=[result.level],
        agent=result.agent,
        budget=str(experiment.budget_of(agent)),
        seed=result.seed,
        settings=agent.settings,
        primitives=agent.primitives,
        types=describe_types(game),
    )
    shared = {key: value for key, value in asdict(result).items() if key in Episode.model_fields}
    episodes = [Episode.model_validate(shared | {"run": str(results.folder)})]
    folder, trained = results.gp_run(result)
    generations = [point.race for point in trained.curve] if trained else []
    stored = folder / POPULATION_FILE
    population = read_record(stored, PopulationRecord) if trained and stored.exists() else None
    run = ResultRun(results.folder, info, episodes, generations, [], population, None, game)
    if formula := result.champion:
        size = len(run.tree(formula))
        run.champions.append(
            ChampionRecord(episode=0, tick=0, generation=None, fitness=None, size=size, formula=formula)
        )
    return run


def _game(results: Results, result: Result, games: Location | None) -> Game:
    """From the folder's own texts. Format 1 has none, so its game is looked up by name."""
    stored = next(game for game in results.experiment.games if game.name == result.game).fingerprints
    marks = [stored.get(part, "") for part in (RULES_PART, level_part(result.level))]
    paths = [results.folder / TEXTS_FOLDER / f"{Path(mark).name}.txt" for mark in marks]
    if all(path.is_file() for path in paths):
        game = Game(*map(read_source, paths))
    else:
        game = load_game(f"{result.game}.txt", result.level, games=games)
    if [digest(source.text) for source in game.sources] != marks:
        raise HyperheurError(f"{results.folder}: {result.game} or its level has changed since it was played")
    return game
