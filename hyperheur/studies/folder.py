"""Taking up an experiment's folder: what it holds already, and whether the plan may add to it."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import filelock

from hyperheur.errors import HyperheurError
from hyperheur.runs.fingerprints import digest
from hyperheur.runs.storage import (
    append_text,
    is_torn,
    read_record,
    replacing,
    reporting_faults,
    write_record,
    write_whole,
)
from hyperheur.studies.format1 import EVOLVE_FILE
from hyperheur.studies.jobs import jobs_of
from hyperheur.studies.plan import Plan
from hyperheur.studies.plan_games import level_part
from hyperheur.studies.records import AgentEntry, Experiment, GameEntry, Key, Result
from hyperheur.studies.results import (
    EXPERIMENT_FILE,
    PUBLISHED_FILE,
    RESULTS_FILE,
    TEXTS_FOLDER,
    in_plan_order,
    stored_results,
)
from hyperheur.studies.training import CURVE_FILE

_LOCK_SECONDS = 2  # The forked workers of a killed command may hold the lock for a moment.
_CHANGES_SHOWN = 8


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Lock a folder that is new, empty, or an experiment's."""
    with reporting_faults(folder, "used"):
        folder.mkdir(parents=True, exist_ok=True)
        names = [path.name for path in folder.iterdir()]
        if EXPERIMENT_FILE not in names and not all(name.startswith("experiment.") for name in names):
            held = "an earlier version's results, which `report` reads" if EVOLVE_FILE in names else "other files"
            raise HyperheurError(f"{folder}: the folder holds {held}; give a new or empty one with --out")
        try:
            lock = filelock.FileLock(folder / "experiment.lock").acquire(_LOCK_SECONDS)
        except filelock.Timeout:
            raise HyperheurError(f"{folder}: another experiment is working in this folder") from None
    with lock:
        yield


def take_up(folder: Path, plan: Plan) -> list[Result]:
    """Make a held folder ready, and return what it has of the plan, without actions. The rest is to be played.

    The plan's errors are removed, to be tried again, and so is the rest of a sequence that lacks a game. A GP run
    that is to have more generations starts again.
    """
    results, was_torn, experiment = [], False, plan.experiment
    if (folder / EXPERIMENT_FILE).exists():
        stored = read_record(folder / EXPERIMENT_FILE, Experiment)
        results = in_plan_order([result for result, _ in stored_results(folder, actions=False)], stored, folder)
        was_torn = is_torn(folder / RESULTS_FILE)
    sound = {result.key: result for result in results if result.outcome != "error"}
    if sound:
        longer = _lengthened(stored, experiment, sound)
        if changes := list(_changes(_in_use(stored, sound), experiment, longer)):
            more = f" and {len(changes) - _CHANGES_SHOWN} more" if len(changes) > _CHANGES_SHOWN else ""
            raise HyperheurError(
                f"{folder}: its results cannot be mixed with new ones. Changed since: "
                f"{', '.join(changes[:_CHANGES_SHOWN])}{more}. Undo that to resume, or give another --out."
            )
        sound = {key: result for key, result in sound.items() if result.agent not in longer}
    forfeits = _standing_forfeits(results, stored, experiment) if results else set()
    if sound or forfeits:
        experiment = _merged(_in_use(stored, [*sound, *forfeits]), experiment)

    done = []
    for job in jobs_of(plan) if sound else ():
        keys = job.keys
        lacks_run = job.training and not (job.folder(folder, experiment) / CURVE_FILE).exists()
        if not lacks_run and all(key in sound for key in keys):
            done += [sound[key] for key in keys]
        else:
            for key in keys:
                sound.pop(key, None)
    if was_torn or len(sound) + len(forfeits) < len(results):
        _keep_only(folder, sound.keys() | forfeits)
    write_record(folder / EXPERIMENT_FILE, experiment)
    _store_texts(folder / TEXTS_FOLDER, plan)
    if plan.published is not None:
        write_whole(folder / PUBLISHED_FILE, plan.published)
    return done


def store(folder: Path, results: list[Result]) -> None:
    append_text(folder / RESULTS_FILE, "".join(result.as_json() + "\n" for result in results))


def _store_texts(folder: Path, plan: Plan) -> None:
    """With these, any result can be replayed from the folder alone."""
    with reporting_faults(folder, "created"):
        folder.mkdir(exist_ok=True)
    for text in {source.text for game in plan.games for stage in game.stages for source in stage.sources}:
        if not (path := folder / f"{digest(text)}.txt").exists():
            write_whole(path, text)


def is_planned(plan: Experiment) -> Callable[[Result], bool]:
    labels = {agent.label for agent in plan.agents}
    levels = {(game.name, level) for game in plan.games for level in game.levels}
    return lambda each: (
        each.agent in labels
        and (each.game, each.level) in levels
        and each.run <= plan.runs
        and each.repeat <= plan.episodes
    )


def _lengthened(stored: Experiment, plan: Experiment, sound: Mapping[Key, Result]) -> set[str]:
    """The agents that are to have more generations, if the plan will make all of their results anew."""
    before = {agent.label: agent.limit.generations for agent in stored.agents if agent.limit}
    after = {agent.label: agent.limit.generations or 0 for agent in plan.agents if agent.limit}
    planned = is_planned(plan)
    longer = {label for label, count in after.items() if (earlier := before.get(label)) and count > earlier}
    return longer - {result.agent for result in sound.values() if not planned(result)}


def _standing_forfeits(results: list[Result], stored: Experiment, plan: Experiment) -> set[Key]:
    """Agents' own errors that this plan will not try again. Removing those would raise their win rates.

    One is void if its agent or game has changed, so that an agent that only ever crashed may be corrected.
    """
    planned = is_planned(plan)

    @cache
    def is_unchanged(agent: str, game: str, level: int | str) -> bool:
        return not any(_changes(_in_use(stored, [(agent, game, level, 1, 1)]), plan))

    return {
        each.key
        for each in results
        if each.outcome == "error"
        and each.agents_fault
        and not planned(each)
        and is_unchanged(each.agent, each.game, each.level)
    }


def _keep_only(folder: Path, keys: Container[Key]) -> None:
    with replacing(folder / RESULTS_FILE) as file:
        lines = (line for result, line in stored_results(folder, actions=False) if result.key in keys)
        file.writelines(line.rstrip() + b"\n" for line in lines)


def _in_use(stored: Experiment, keys: Iterable[Key]) -> Experiment:
    """Without the agents, levels and runs that have no result, and so are free to change."""
    labels, games, levels, runs, repeats = zip(*keys, strict=True)
    used_labels, used_levels = set(labels), set(zip(games, levels, strict=True))
    entries = []
    for game in stored.games:
        unused = [level for level in game.levels if (game.name, level) not in used_levels]
        marks = {part: mark for part, mark in game.fingerprints.items() if part not in map(level_part, unused)}
        if kept := [level for level in game.levels if level not in unused]:
            entries.append(game.model_copy(update={"levels": kept, "fingerprints": marks}))
    agents = [agent for agent in stored.agents if agent.label in used_labels]
    return stored.model_copy(update={"agents": agents, "games": entries, "runs": max(runs), "episodes": max(repeats)})


def _changes(old: Experiment, new: Experiment, lengthened: Container[str] = ()) -> Iterator[str]:
    yield from _changed_values(_shared_values(old), _shared_values(new))
    yield from _changed_values(old.versions, new.versions, "the version of {key}")
    agents, games = {agent.label: agent for agent in old.agents}, {game.name: game for game in old.games}
    for agent in new.agents:
        if earlier := agents.get(agent.label):
            before, after = _agent_values(earlier), _agent_values(agent)
            if agent.label in lengthened:
                before["generations"] = after["generations"]
            yield from _changed_values(before, after, f"{{key}} of {agent.label!r}")
            yield from _changed_parts(earlier, agent, agent.label)
    for game in new.games:
        if game.name in games:
            yield from _changed_parts(games[game.name], game, game.name)


def _shared_values(experiment: Experiment) -> dict[str, Any]:
    """Where each game has champions of its own, games can be added."""
    names = "each game" if experiment.scope == "each game" else ", ".join(game.name for game in experiment.training)
    return {"seed": experiment.seed, "budget": experiment.budget, "training": experiment.scope, "training on": names}


def _agent_values(agent: AgentEntry) -> dict[str, Any]:
    own = {"name": agent.name, "carry": agent.carry, "budget": agent.budget}
    return own | agent.settings | (agent.limit.model_dump() if agent.limit else {})


def _changed_values(before: Mapping[str, Any], after: Mapping[str, Any], words: str = "{key}") -> Iterator[str]:
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            yield f"{words.replace('{key}', key, 1)} (was {before.get(key)}, is {after.get(key)})"


def _changed_parts(old: AgentEntry | GameEntry, new: AgentEntry | GameEntry, name: str) -> Iterator[str]:
    return (
        f"{part} of {name!r}" for part, mark in new.fingerprints.items() if old.fingerprints.get(part, mark) != mark
    )


def _merged(old: Experiment, new: Experiment) -> Experiment:
    """The plan, and after it whatever else has results here. Only the plan says which sets a game is in."""
    agents, games = {agent.label: agent for agent in new.agents}, {game.name: game for game in new.games}
    for earlier in old.agents:
        agent = agents.get(earlier.label, earlier)
        agents[agent.label] = agent.model_copy(update={"fingerprints": earlier.fingerprints | agent.fingerprints})
    for former in old.games:
        game = games.get(former.name) or former.model_copy(update={"sets": []})
        levels, marks = list(dict.fromkeys(game.levels + former.levels)), former.fingerprints | game.fingerprints
        unseen = former.unseen if former.unseen == "seeds" else game.unseen
        games[game.name] = game.model_copy(update={"levels": levels, "fingerprints": marks, "unseen": unseen})
    return new.model_copy(
        update={
            "agents": list(agents.values()),
            "games": list(games.values()),
            "runs": max(old.runs, new.runs),
            "episodes": max(old.episodes, new.episodes),
            "training": list({game.name: game for game in (*old.training, *new.training)}.values()),
            "learner_has_own_core": old.learner_has_own_core or new.learner_has_own_core,
        }
    )
