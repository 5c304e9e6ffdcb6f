"""Writing a run folder as the run goes."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from statistics import fmean

from hyperheur.engine.game import Game
from hyperheur.engine.tables import category_of
from hyperheur.evolution.learner import Champion, Generation, News
from hyperheur.runs import run
from hyperheur.runs.records import (
    FORMAT,
    ChampionRecord,
    Episode,
    GenerationRecord,
    MemberRecord,
    MoveRecord,
    PopulationRecord,
    PrimitivesRecord,
    RunRecord,
    TreeRecord,
    TypeRecord,
)
from hyperheur.runs.storage import append_record, append_text, new_folder, write_record, write_whole
from hyperheur.search.reason import Reason
from hyperheur.trees.gp_types import CATEGORY_NAMES, GPType
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.text import format_tree
from hyperheur.vgdl.actions import Action

_POPULATION_INTERVAL = 100  # ticks between saves, which bounds what a killed process loses
_STORED_STEPS = 40  # of a move's plan; the whole of it at every tick would take megabytes


def describe_types(game: Game) -> list[TypeRecord]:
    return [TypeRecord(name=kind.name, category=CATEGORY_NAMES[category_of(kind)]) for kind in game.description.types]


def describe_primitives(primitives: PrimitiveSet) -> PrimitivesRecord:
    users = [
        MemberRecord(
            name=name,
            role=member.role,
            help=member.help,
            arguments={
                argument: str(kind)
                for argument, kind in zip(member.parameter_names, member.parameters, strict=True)
                if isinstance(kind, GPType)
            },
            result=str(member.result),
        )
        for name, member in primitives.catalogue.items()
        if not member.is_built_in
    ]
    return PrimitivesRecord(
        name=primitives.name, odds=primitives.odds, signs=primitives.signs, ranges=primitives.ranges, user_members=users
    )


def describe_population(generation: Generation, game: str, types: list[TypeRecord]) -> PopulationRecord:
    names = [sprite_type.name for sprite_type in types]
    trees = [
        TreeRecord(
            formula=format_tree(tree, names),
            size=len(tree),
            fitness=tree.fitness.values[1],
            rounds=int(tree.fitness.values[0]),
        )
        for tree in generation.population
    ]
    return PopulationRecord(format=FORMAT, game=game, generation=generation.number, types=types, trees=trees)


def describe_generation(generation: Generation, episode: int, tick: int) -> GenerationRecord:
    return GenerationRecord(
        episode=episode,
        tick=tick,
        generation=generation.number,
        evaluations=generation.evaluations,
        best_fitness=generation.best_fitness,
        mean_fitness=generation.mean_fitness,
        best_size=len(generation.population[0]),
        mean_size=fmean(map(len, generation.population)),
        distinct=len({tree.key for tree in generation.population}),
    )


def describe_move(reason: Reason, tick: int) -> MoveRecord:
    def rounded(numbers: Mapping[Action, float], digits: int) -> dict[str, float]:
        return {action.letter: float(f"{number:.{digits}g}") for action, number in sorted(numbers.items())}

    return MoveRecord(
        tick=tick,
        search=reason.search,
        values=rounded(reason.values, 7),
        plan="".join(Action(action).letter for action in reason.plan[:_STORED_STEPS]),
        plan_length=len(reason.plan),
        risks=rounded(reason.risks, 3),
        vetoed="".join(action.letter for action in sorted(reason.vetoed)),
    )


class Recorder:
    def __init__(self, parent: Path, info: RunRecord, games: Sequence[Game]) -> None:
        stamp = datetime.fromisoformat(info.started).strftime("%Y%m%d-%H%M%S")
        self.folder = new_folder(parent, f"{info.game[:80]}-{info.agent}-{stamp}")
        self.champion: ChampionRecord | None = None
        self.generation: GenerationRecord | None = None
        self._info, self._episode = info, 0
        self._unsaved: Generation | None = None
        write_whole(self.folder / run.GAME_FILE, games[0].sources[0].text)
        for number, game in enumerate(games):
            write_whole(self.folder / run.level_file(number), game.sources[1].text)
        write_record(self.folder / run.RUN_FILE, info)

    def note_move(self, tick: int, action: Action, news: list[News], reason: Reason | None = None) -> None:
        """`news` came before the action was chosen at `tick`."""
        for item in news:
            if isinstance(item, Champion):
                self.champion = ChampionRecord(
                    episode=self._episode,
                    tick=tick,
                    generation=item.generation,
                    fitness=item.fitness,
                    size=len(item.tree),
                    formula=format_tree(item.tree, [sprite_type.name for sprite_type in self._info.types]),
                )
                append_record(self.folder / run.CHAMPIONS_FILE, self.champion)
            else:
                self.generation, self._unsaved = describe_generation(item, self._episode, tick), item
                append_record(self.folder / run.GENERATIONS_FILE, self.generation)
        append_text(self.folder / run.actions_file(self._episode), action.letter)
        if reason and self._info.primitives:
            append_record(self.folder / run.moves_file(self._episode), describe_move(reason, tick), omits_defaults=True)
        if tick % _POPULATION_INTERVAL == 0:
            self._save_population()

    def finish_episode(self, episode: Episode) -> None:
        append_record(self.folder / run.EPISODES_FILE, episode)
        self._save_population()
        self._episode += 1

    def _save_population(self) -> None:
        if self._unsaved:
            population = describe_population(self._unsaved, self._info.game, self._info.types)
            write_record(self.folder / run.POPULATION_FILE, population)
            self._unsaved = None
