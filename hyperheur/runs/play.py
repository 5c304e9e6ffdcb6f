"""Playing levels of one game with one agent, and leaving a run folder."""

import os
import secrets
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from numbers import Integral
from pathlib import Path
from typing import Any

from hyperheur.agents.agent import Agent
from hyperheur.agents.budget import Budget
from hyperheur.agents.catalogue import gp_prefix, is_users, resolve_agent
from hyperheur.agents.placement import default_placement, open_placement
from hyperheur.agents.user_agent import require_agent
from hyperheur.engine.game import Game, State, load_game
from hyperheur.errors import HyperheurError
from hyperheur.runs.arguments import MAX_LEVELS, checked_seed, listed, warn_of_mistakes
from hyperheur.runs.fingerprints import versions
from hyperheur.runs.first_compile import helped_compiling
from hyperheur.runs.lasting import choose_lasting
from hyperheur.runs.recorder import Recorder, describe_primitives, describe_types
from hyperheur.runs.records import FORMAT, ChampionRecord, Episode, GenerationRecord, LastingRecord, RunRecord
from hyperheur.runs.reuse import TreeSource, implied_settings, load_heuristic, move_trees
from hyperheur.runs.run import LASTING_FILE, Run, load_run
from hyperheur.runs.scorecard import Scorecard
from hyperheur.runs.storage import write_record
from hyperheur.trees.tree import Tree
from hyperheur.vgdl.library import Location, level_label


class Watcher:
    """Is told what happens, outside the agent's clock."""

    def level_started(self, info: RunRecord, episode: int, state: State) -> None:
        """`episode` indexes `info.levels`."""

    def moved(self, state: State, champion: ChampionRecord | None, generation: GenerationRecord | None) -> None:
        """With the tree in force and the last generation."""

    def learner_failed(self, cause: str) -> None:
        """The game goes on with the last tree."""

    def level_ended(self, result: Episode) -> None:
        """The result is already stored, unless the disk is full."""

    def tree_chosen(self, lasting: LastingRecord) -> None:
        """After the last level, if anything was learnt."""


def play(
    game: Location = "vault",
    level: int | Location | Sequence[int | Location] = 0,
    *,
    agent: str | type[Agent] | Agent = "gp",
    seed: int | None = None,
    budget: str = "40ms",
    episodes: int = 1,
    primitives: Location | None = None,
    heuristic: TreeSource | None = None,
    population: TreeSource | None = None,
    bind: Mapping[str, str] | None = None,
    learn: bool = False,
    settings: Mapping[str, Any] | None = None,
    games: Location | None = None,
    out: Location = "runs",
    watcher: Watcher | None = None,
) -> Run:
    """Do what `hyperheur play` does. With several levels, the population carries on from one to the next.

    A `heuristic` plays frozen, unless `learn` makes it a seed; a `population` always seeds further learning.
    A user's agent gets the tree as its `heuristic`. `bind` maps the trees' sprite types to this game's, by name.
    `episodes` plays the levels that many times over, each time with the next seed.
    The run gets a new folder under `out`. Without a `seed`, one is drawn and stored.
    """
    levels = listed(level)
    if not 1 <= len(levels) <= MAX_LEVELS:
        raise HyperheurError(f"give from 1 to {MAX_LEVELS} levels")
    if not isinstance(episodes, Integral) or not 1 <= episodes <= MAX_LEVELS // len(levels):
        raise HyperheurError(f"episodes must be a whole number from 1 to {MAX_LEVELS // len(levels)}")
    levels = levels * int(episodes)
    seed = secrets.randbelow(10**6) if seed is None else checked_seed(seed)
    checked_seed(seed + episodes - 1)
    move_budget = Budget.parse(budget)
    given: dict[str, Any] = {"primitives": os.fspath(primitives)} if primitives else {}
    implied = implied_settings(heuristic, is_frozen=not learn and not population)
    require_agent(agent)
    prefix = gp_prefix(agent)
    if is_users(agent):
        if population or learn or (primitives and not heuristic):
            raise HyperheurError(
                "your own agent has no learner: it takes only a heuristic, and the primitives for that"
            )
        implied = given = {}
    elif prefix is None and (primitives or heuristic or population or learn):
        raise HyperheurError(f"{agent} plays without trees, so it takes no primitives, heuristic or population")
    if bind and not heuristic and not population:
        raise HyperheurError("there is nothing to bind without a heuristic or a population")
    implied, given = ({f"{prefix}{key}": value for key, value in each.items()} for each in (implied, given))
    spec = resolve_agent(agent, {**implied, **(settings or {}), **given})
    with helped_compiling(agent):
        loaded = {label: load_game(game, label, games=games) for label in dict.fromkeys(map(level_label, levels))}
    stages = [loaded[level_label(each)] for each in levels]
    warn_of_mistakes(stages)
    seeds: list[Tree] = []
    if spec.primitives and (heuristic or population):
        seeds, _ = move_trees(heuristic or None, population or None, stages[0], spec.primitives, bind)
    handed = load_heuristic(heuristic, stages[0], primitives, bind=bind) if heuristic and is_users(agent) else None

    placed = open_placement(spec.settings, move_budget, default_placement()) if spec.learns else {}
    info = RunRecord(
        format=FORMAT,
        versions=versions(),
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        game=Path(stages[0].sources[0].name).stem,
        levels=[level_label(each) for each in levels],
        agent=spec.label,
        budget=str(move_budget),
        seed=seed,
        settings=spec.settings | placed,
        primitives=describe_primitives(spec.primitives) if spec.primitives else None,
        types=describe_types(stages[0]),
        episodes=episodes,
    )
    watcher = watcher or Watcher()
    with closing(spec.make(move_budget, seed, seeds)) as player:
        if handed:
            player.heuristic = handed
        player.prepare()
        recorder = Recorder(Path(out).expanduser(), info, stages)
        for number, stage in enumerate(stages):
            _play_level(info, number, stage, player, recorder, watcher)
    run = load_run(recorder.folder)
    if spec.gp and spec.primitives and run.generations and not any(each.learner_failure for each in run.episodes):
        lasting = choose_lasting(run, stages, spec.gp, spec.primitives)
        write_record(run.folder / LASTING_FILE, lasting)
        watcher.tree_chosen(lasting)
        return replace(run, lasting=lasting)
    return run


def _play_level(info: RunRecord, number: int, game: Game, agent: Agent, recorder: Recorder, watcher: Watcher) -> None:
    card = Scorecard(game, info.seed_of(number), agent, Budget.parse(info.budget))
    referee, failure = card.referee, agent.learner_failure
    try:
        watcher.level_started(info, number, referee.state)
        with closing(referee.play()) as moves:
            for tick, action in enumerate(moves):
                recorder.note_move(tick, action, agent.take_news(), referee.reason)
                if not failure and (failure := agent.learner_failure):
                    watcher.learner_failed(failure)
                watcher.moved(referee.state, recorder.champion, recorder.generation)
    finally:
        result = card.episode(info.game, info.levels[number], info.agent, str(recorder.folder))
        try:
            recorder.finish_episode(result)
        finally:
            watcher.level_ended(result)
