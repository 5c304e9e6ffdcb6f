"""What the champions of `evolve` are trained on, and what they are tested on."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from hyperheur.errors import HyperheurError
from hyperheur.runs.arguments import warn_of_mistakes
from hyperheur.runs.run import GAME_FILE, RUN_FILE, level_file, load_run
from hyperheur.studies.plan_games import PlannedGame, Stage, find_games, layout_of, planned_game, read_stages
from hyperheur.studies.records import GameEntry, Scope
from hyperheur.studies.training import TrainingSet
from hyperheur.vgdl.library import Location, find_game, level_label, level_numbers, read_source

Levels = Sequence[int | Location]


@dataclass(frozen=True)
class Split:
    scope: Scope
    trained_on: list[GameEntry]
    tested_on: list[PlannedGame]
    training: dict[str, TrainingSet]  # by the game that its champions are tested on


@dataclass
class _Origin:
    """A game to train on."""

    name: str
    path: Path
    sets: list[str] = field(default_factory=list)
    has_levels: bool = True  # A run's copy of a game has none beside it.
    episodes: list[tuple[Stage, int, str, bool]] = field(default_factory=list)

    def stages(self, levels: Levels = ()) -> list[Stage]:
        if not self.has_levels and any(isinstance(level_label(level), int) for level in levels):
            raise HyperheurError(f"the run's {self.name!r} is not found as it was played; pass --games, or level files")
        return [replace(stage, game=self.name) for stage in read_stages(self.path, levels, Path())]


def plan_split(
    sources: Sequence[str], test_games: Sequence[str], levels: Levels, test_levels: Levels, games: Location | None
) -> Split:
    """With `test_games`, one tree evolves on all the sources. Otherwise each game's own levels are shared out."""
    origins, trained_on, tested_on, training = _origins(sources, games), [], [], {}
    for origin in origins:
        if levels and origin.episodes:
            raise HyperheurError("a run brings its own levels; --level goes with a game")
        tests = origin.stages(test_levels) if test_levels and not test_games else []
        stages = list({stage.level: stage for stage, *_ in origin.episodes}.values()) or origin.stages(levels)
        if not (levels or origin.episodes or test_games):
            kept = max(len(stages) - math.ceil(len(stages) / 3), 1)
            stages = (_other_levels(stages, tests) or stages) if tests else stages[:kept]
        trained_on.append(planned_game(stages, origin.sets).entry)
        training[origin.name] = TrainingSet(tuple(stages), tuple(origin.episodes))
        if not test_games:
            if not tests and level_numbers(origin.path):
                tests = _other_levels(origin.stages(), stages)
            tested_on.append(planned_game(tests or stages, origin.sets))
    if test_games:
        parts = training.values()
        whole = TrainingSet(sum((part.stages for part in parts), ()), sum((part.episodes for part in parts), ()))
        found = find_games(test_games, {}, Path(), games)
        tested_on = [planned_game(read_stages(path, test_levels, Path()), sets) for path, sets in found.items()]
        training = {game.entry.name: whole for game in tested_on}
    scope: Scope = "general" if test_games else "each game" if len(origins) > 1 else "one game"
    return Split(scope, trained_on, [_marked(game, training[game.entry.name]) for game in tested_on], training)


def _marked(game: PlannedGame, training: TrainingSet) -> PlannedGame:
    """Record what is new to its champions. A copy of a game or a level under another name is not new."""
    rules = layout_of(game.stages[0].sources[0].text)
    seen = [stage for stage in training.stages if layout_of(stage.sources[0].text) == rules]
    unseen = "game" if not seen else "levels" if len(_other_levels(game.stages, seen)) == len(game.stages) else "seeds"
    marks = game.entry.fingerprints | {"the training levels or states": training.fingerprint}
    return replace(game, entry=game.entry.model_copy(update={"unseen": unseen, "fingerprints": marks}))


def _other_levels(stages: Sequence[Stage], seen: Sequence[Stage]) -> list[Stage]:
    layouts = {layout_of(stage.sources[1].text) for stage in seen}
    return [stage for stage in stages if layout_of(stage.sources[1].text) not in layouts]


def _origins(sources: Sequence[str], games: Location | None) -> list[_Origin]:
    runs = [source for source in dict.fromkeys(sources) if _is_run(source, games)]
    names = [source for source in sources if source not in runs]
    found = find_games(names, {}, Path(), games) if names or not runs else {}
    origins = {path.stem: _Origin(path.stem, path, sets) for path, sets in found.items()}
    for run in map(load_run, runs):
        name, rules = run.info.game, read_source(run.folder / GAME_FILE)
        if not run.episodes:
            raise HyperheurError(f"{run.folder}: the run has no move to learn from")
        path = _original(name, rules.text, games)
        origin = origins.setdefault(name, _Origin(name, path or run.folder / GAME_FILE, has_levels=bool(path)))
        if origin.path in found or read_source(origin.path).text != rules.text:
            raise HyperheurError(f"{run.folder}: {name!r} is given twice; give the game, or runs of the same rules")
        for number, episode in enumerate(run.episodes):
            stage = Stage(name, episode.level, (rules, read_source(run.folder / level_file(number))))
            warn_of_mistakes([stage.load()])
            origin.episodes.append((stage, episode.seed, episode.actions, episode.outcome == "win"))
    return list(origins.values())


def _is_run(source: str, games: Location | None) -> bool:
    """A stray folder does not hide the game or set of the same name."""
    if not Path(source).is_dir():
        return False
    with suppress(HyperheurError):
        return Path(source, RUN_FILE).exists() or not find_games([source], {}, Path(), games)
    return True


def _original(name: str, rules: str, games: Location | None) -> Path | None:
    """The file that a run's game came from, beside which its other levels lie."""
    with suppress(HyperheurError):
        path = find_game(f"{name}.txt", games)
        return path if read_source(path).text == rules and level_numbers(path) else None
    return None
