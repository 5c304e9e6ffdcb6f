"""Choosing the tree that a run hands back, once its games are over."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from hyperheur.agents.agent import derived_seed
from hyperheur.engine.game import Game
from hyperheur.evolution.cases import Case, OutOfWork
from hyperheur.evolution.lasting import Effort, LastingSearch
from hyperheur.evolution.lessons import Lessons
from hyperheur.evolution.settings import GPSettings
from hyperheur.runs.demonstrations import RecordedEpisode
from hyperheur.runs.records import FORMAT, FixedPoint, LastingRecord, TrialRecord
from hyperheur.runs.run import Run
from hyperheur.search.rollout import QUICK, THOROUGH
from hyperheur.search.rollout_result import Rollout
from hyperheur.trees.branches import Branch, distinct_terms, summed
from hyperheur.trees.primitive_set import PrimitiveSet
from hyperheur.trees.text import format_tree, parse_tree
from hyperheur.trees.tree import Tree

_SECONDS, _REPLAY_SECONDS = 1.8, 0.3
_EFFORT = Effort(4e6, breeding=0.7, racing=0.85, fixed_cases=3, final_cases=4, final_manner=QUICK, negligible=0.01)
_CURVE_SHARE, _TRIAL_SHARE = 0.25, 0.1  # of that effort; the trials' share comes on top
_MOST_LEVELS, _TRIALS_OF_A_LEVEL, _LONGEST_SERVING = 5, 3, 5
_TRIAL = replace(THOROUGH, stride=QUICK.stride)
# The tree is to win these very levels, and there is no time to make it general.
_SETTINGS = {"population": 12, "whole_levels": True, "handicap": 0, "wandering": 0, "examples": 0, "states": 2}


def choose_lasting(run: Run, games: Sequence[Game], settings: GPSettings, primitives: PrimitiveSet) -> LastingRecord:
    """The champions are tried from the levels' starts, and bred there if the run's settings let GP go on.

    It ends after a fixed number of calls, so that the seed decides the result, or in a slow game after `_SECONDS`.
    """
    began, seed = time.perf_counter(), derived_seed(run.info.seed, "lasting")
    may_breed = settings.whole_levels and settings.generations is None
    # A tree's own value says nothing of whether it wins.
    fitness = "outcome" if settings.fitness == "value_gain" else settings.fitness
    settings = settings.model_copy(update={**_SETTINGS, "fitness": fitness})
    shown = {number: run.episodes[number] for number in _shown_episodes(run)}
    recorded = [RecordedEpisode(games[n], each.seed, each.actions, each.outcome == "win") for n, each in shown.items()]
    lessons = Lessons([[each.demonstration(began + _REPLAY_SECONDS)] for each in recorded], settings.survey, 0, seed)

    def tree_of(formula: str) -> Tree:
        return parse_tree(formula, primitives.catalogue, run.type_names)

    serving = [tree_of(formula) for formula, _ in run.moves_by_formula().most_common(_LONGEST_SERVING)]
    seeds = [*serving, tree_of(run.champions[-1].formula), *(_joined(serving, settings) if may_breed else [])]
    effort = replace(_EFFORT, seconds=(began + _SECONDS - time.perf_counter()) / (1 + _TRIAL_SHARE))
    search = LastingSearch(settings, primitives, lessons, seed, seeds, effort)
    curve = {}
    search.allow(_CURVE_SHARE)
    with suppress(OutOfWork):
        for place in _spread(len(run.champions)):
            curve[place] = search.measure(tree_of(run.champions[place].formula))
    for _ in search.generations() if may_breed else ():
        if search.has_winner:
            break
    tree, trials, measured = search.champion(), [], None
    search.allow(1 + _TRIAL_SHARE)
    with suppress(OutOfWork):
        for repeat in range(_TRIALS_OF_A_LEVEL):
            for episode, start in zip(shown.values(), lessons.starts, strict=True):
                case = Case(start, derived_seed(seed, f"trial {repeat}") >> 8, _TRIAL)
                trials.append(_describe_trial(episode.level, search.judge.play_out(tree, case)))
            measured = search.measure(tree)
    points = [FixedPoint(champion=place + 1, fitness=curve[place]) for place in sorted(curve)]
    formula = format_tree(tree, run.type_names)
    return LastingRecord(format=FORMAT, formula=formula, size=len(tree), fitness=measured, trials=trials, curve=points)


def _describe_trial(level: int | str, rollout: Rollout) -> TrialRecord:
    has_won = rollout.outcome == "win"
    return TrialRecord(level=level, outcome="win" if has_won else "loss", score=rollout.score, ticks=rollout.steps)


def _shown_episodes(run: Run) -> list[int]:
    """Of each of the latest levels, its last win, or else its last episode."""
    in_order = sorted(range(len(run.episodes)), key=lambda number: run.episodes[number].outcome == "win")
    return sorted({run.episodes[number].level: number for number in in_order}.values())[-_MOST_LEVELS:]


def _joined(trees: Sequence[Tree], settings: GPSettings) -> list[Tree]:
    """Each champion knew one leg of a level, so a sum of them may know it all."""
    sums = []
    for count in range(2, len(trees) + 1):
        terms = [term for tree in reversed(trees[:count]) for term in Branch.of(tree).terms()]
        sums.append(summed(distinct_terms(terms)).tree)
    return [tree for tree in sums if len(tree) <= settings.max_size and tree.height <= settings.max_height]


def _spread(count: int) -> Iterator[int]:
    """Some places from the last to the first, in an order that covers the whole run however early it is cut off."""
    for eighths in (8, 0, 4, 6, 2, 7, 5, 3, 1):
        yield (count - 1) * eighths // 8
