"""A stored run, read back. Reading one never runs a user's code."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from hyperheur.displayable import Displayable
from hyperheur.engine.game import Game, State
from hyperheur.errors import HyperheurError
from hyperheur.runs.records import ChampionRecord, Episode, GenerationRecord, LastingRecord, PopulationRecord, RunRecord
from hyperheur.runs.storage import is_torn, read_record, read_records, read_stored, size_of
from hyperheur.trees.gp_types import GP_TYPES
from hyperheur.trees.registry import Member, built_in_members
from hyperheur.trees.text import parse_tree
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.actions import LETTERS, Action
from hyperheur.vgdl.library import Location, read_source

RUN_FILE, GAME_FILE, POPULATION_FILE, LASTING_FILE = "run.json", "game.txt", "population.json", "lasting.json"
EPISODES_FILE, GENERATIONS_FILE, CHAMPIONS_FILE = "episodes.jsonl", "generations.jsonl", "champions.jsonl"


def level_file(episode: int) -> str:
    return f"level-{episode}.txt"


def actions_file(episode: int) -> str:
    return f"actions-{episode}.txt"


def moves_file(episode: int) -> str:
    return f"moves-{episode}.jsonl"


@dataclass(frozen=True, repr=False)
class Run(Displayable):
    """Episodes are numbered from 0, in the order in which their levels were played."""

    folder: Path
    info: RunRecord
    episodes: list[Episode]
    generations: list[GenerationRecord]
    champions: list[ChampionRecord]
    population: PopulationRecord | None
    lasting: LastingRecord | None  # None if nothing was learnt, or the run was cut short

    @property
    def formula(self) -> str | None:
        """The tree that the run hands back: its lasting tree, or else its last champion."""
        return self.lasting.formula if self.lasting else self.champions[-1].formula if self.champions else None

    @property
    def type_names(self) -> list[str]:
        return [sprite_type.name for sprite_type in self.info.types]

    @property
    def cut_files(self) -> list[Path]:
        """The files of records that visibly lack their end, as after a full disk or a broken copy."""
        paths = [self.folder / name for name in (EPISODES_FILE, CHAMPIONS_FILE, GENERATIONS_FILE)]
        # The files that must not be empty. The results' file may be, since they are worked out from the actions.
        due = set()
        if self.info.primitives and any(episode.ticks for episode in self.episodes):
            due.add(CHAMPIONS_FILE)
        if self.population:
            due.add(GENERATIONS_FILE)
        return [path for path in paths if is_torn(path) or (path.name in due and not size_of(path))]

    def moves_of_champions(self) -> list[int]:
        """How many moves each chose. Its time in force may run on into later episodes."""
        starts = [0, *accumulate(episode.ticks for episode in self.episodes)]
        firsts = [starts[min(each.episode, len(self.episodes))] + each.tick for each in self.champions]
        return [max(end - first, 0) for first, end in pairwise([*firsts, starts[-1]])]

    def moves_by_formula(self) -> Counter[str]:
        moves: Counter[str] = Counter()
        for champion, count in zip(self.champions, self.moves_of_champions(), strict=True):
            moves[champion.formula] += count
        return moves

    def game(self, episode: int = 0) -> Game:
        return _stored_game(self.folder, episode)

    def states(self, episode: int = 0) -> list[State]:
        """The level as loaded, then the state after each action."""
        return _replay(self.game(episode), self.episodes[episode].seed, self.episodes[episode].actions)

    def tree(self, formula: str) -> Tree:
        """One of the run's formulas as a tree."""
        tree = parse_tree(formula, self.catalogue, self.type_names, str(self.folder))
        tree.type_names = tuple(self.type_names)
        return tree

    def __repr__(self) -> str:
        wins = f"won {sum(each.outcome == 'win' for each in self.episodes)} of {len(self.episodes)}"
        return f"<Run of {self.info.agent} on {self.info.game}, {wins}, in {str(self.folder)!r}>"

    @cached_property
    def catalogue(self) -> dict[str, Member]:
        """The built-in members, and the user's by signature only."""
        members = built_in_members()
        for stored in self.info.primitives.user_members if self.info.primitives else ():
            try:
                arguments, result = tuple(GP_TYPES[name] for name in stored.arguments.values()), GP_TYPES[stored.result]
            except KeyError as error:
                raise HyperheurError(f"{self.folder / RUN_FILE}: the file is damaged: unknown type {error}") from None
            members[stored.name] = Member(
                stored.name, stored.role, stored.help, tuple(stored.arguments), arguments, result
            )
        return members


def load_run(folder: Location) -> Run:
    """Open the folder that `play` left, also if the run was cut short."""
    path = Path(folder).expanduser()
    if not (path / RUN_FILE).is_file():
        raise HyperheurError(f"{path}: not a run folder. {_advice(path)}")
    info = read_record(path / RUN_FILE, RunRecord)
    episodes = read_records(path / EPISODES_FILE, Episode)
    while len(episodes) < len(info.levels) and (path / actions_file(len(episodes))).exists():
        episodes.append(_recovered_episode(path, info, len(episodes)))
    return Run(
        path,
        info,
        [episode.model_copy(update={"run": str(path)}) for episode in episodes],
        read_records(path / GENERATIONS_FILE, GenerationRecord),
        read_records(path / CHAMPIONS_FILE, ChampionRecord),
        read_record(path / POPULATION_FILE, PopulationRecord) if (path / POPULATION_FILE).exists() else None,
        read_record(path / LASTING_FILE, LastingRecord) if (path / LASTING_FILE).exists() else None,
    )


def newest_run(folder: Path) -> Path | None:
    """Of the runs that `play` has left in a folder."""
    files = folder.glob(f"*/{RUN_FILE}")
    return max(((file.stat().st_mtime_ns, file.parent) for file in files), default=(0, None))[1]


def _advice(folder: Path) -> str:
    if inner := newest_run(folder):
        return f"It holds runs, such as {inner}."
    if champion := min(
        [*folder.glob("champion.txt"), *folder.glob("*/champion.txt"), *folder.glob("*/*/champion.txt")], default=None
    ):
        return f"It is from evolve; give one of its trees, such as {champion}."
    if (folder / "experiment.json").exists():
        return "It holds an experiment, which `hyperheur report` reads."
    return f"A run folder has a {RUN_FILE}."


def _stored_game(folder: Path, episode: int) -> Game:
    return Game(read_source(folder / GAME_FILE), read_source(folder / level_file(episode)))


def _replay(game: Game, seed: int, letters: str) -> list[State]:
    states = [game.start(seed)]
    for letter in letters:
        states.append(states[-1].copy())
        states[-1].advance(Action.from_letter(letter))
    return states


def _recovered_episode(folder: Path, info: RunRecord, number: int) -> Episode:
    """An episode whose result was never stored, because the process was killed or the disk was full."""
    letters = "".join(letter for letter in read_stored(folder / actions_file(number)) if letter in LETTERS)
    last = _replay(_stored_game(folder, number), info.seed_of(number), letters)[-1]
    return Episode(
        game=info.game,
        level=info.levels[number],
        agent=info.agent,
        seed=info.seed_of(number),
        outcome=last.outcome or "interrupted",
        score=last.reported_score,
        ticks=len(letters),
        actions=letters,
    )
