"""Taking up an experiment's folder: what it holds already, and whether the plan may add to it."""

from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path

from hyperheur.runs.storage import (
    append_text,
    is_torn,
    read_record,
    replacing,
    write_record,
    write_whole,
)
from hyperheur.studies.folders import changed_values, refuse_mixing
from hyperheur.studies.jobs import jobs_of
from hyperheur.studies.plan import Plan
from hyperheur.studies.plan_games import level_part
from hyperheur.studies.results import (
    EXPERIMENT_FILE,
    PUBLISHED_FILE,
    RESULTS_FILE,
    AgentEntry,
    Experiment,
    GameEntry,
    Key,
    Result,
    in_plan_order,
    stored_results,
)


def take_up(folder: Path, plan: Plan) -> list[Result]:
    """Make a held folder ready, and return what it has of the plan, without actions. The rest is to be played.

    The plan's errors are removed, to be tried again, and so is the rest of a sequence that lacks a game.
    """
    results, was_torn, experiment = [], False, plan.experiment
    if (folder / EXPERIMENT_FILE).exists():
        stored = read_record(folder / EXPERIMENT_FILE, Experiment)
        results = in_plan_order([result for result, _ in stored_results(folder, actions=False)], stored, folder)
        was_torn = is_torn(folder / RESULTS_FILE)
    sound = {result.key: result for result in results if result.outcome != "error"}
    if sound:
        refuse_mixing(folder, _changes(_in_use(stored, sound), experiment))
    forfeits = _standing_forfeits(results, stored, experiment) if results else set()
    if sound or forfeits:
        experiment = _merged(_in_use(stored, [*sound, *forfeits]), experiment)

    done = []
    for job in jobs_of(plan) if sound else ():
        keys = job.keys
        if all(key in sound for key in keys):
            done += [sound[key] for key in keys]
        else:
            for key in keys:
                sound.pop(key, None)
    if was_torn or len(sound) + len(forfeits) < len(results):
        _keep_only(folder, sound.keys() | forfeits)
    write_record(folder / EXPERIMENT_FILE, experiment)
    if plan.published is not None:
        write_whole(folder / PUBLISHED_FILE, plan.published)
    return done


def store(folder: Path, results: list[Result]) -> None:
    append_text(folder / RESULTS_FILE, "".join(result.as_json() + "\n" for result in results))


def _standing_forfeits(results: list[Result], stored: Experiment, plan: Experiment) -> set[Key]:
    """Agents' own errors that this plan will not try again. Removing those would raise their win rates.

    One is void if its agent or game has changed, so that an agent that only ever crashed may be corrected.
    """
    labels = {agent.label for agent in plan.agents}
    levels = {(game.name, level) for game in plan.games for level in game.levels}

    @cache
    def is_unchanged(agent: str, game: str, level: int | str) -> bool:
        return not any(_changes(_in_use(stored, [(agent, game, level, 1)]), plan))

    return {
        each.key
        for each in results
        if each.outcome == "error"
        and each.agents_fault
        and not (each.agent in labels and (each.game, each.level) in levels and each.run <= plan.runs)
        and is_unchanged(each.agent, each.game, each.level)
    }


def _keep_only(folder: Path, keys: Container[Key]) -> None:
    with replacing(folder / RESULTS_FILE) as file:
        lines = (line for result, line in stored_results(folder, actions=False) if result.key in keys)
        file.writelines(line.rstrip() + b"\n" for line in lines)


def _in_use(stored: Experiment, keys: Iterable[Key]) -> Experiment:
    """Without the agents, levels and runs that have no result, and so are free to change."""
    labels, games, levels, runs = zip(*keys, strict=True)
    used_labels, used_levels = set(labels), set(zip(games, levels, strict=True))
    entries = []
    for game in stored.games:
        unused = [level for level in game.levels if (game.name, level) not in used_levels]
        marks = {part: mark for part, mark in game.fingerprints.items() if part not in map(level_part, unused)}
        if kept := [level for level in game.levels if level not in unused]:
            entries.append(game.model_copy(update={"levels": kept, "fingerprints": marks}))
    agents = [agent for agent in stored.agents if agent.label in used_labels]
    return stored.model_copy(update={"agents": agents, "games": entries, "runs": max(runs)})


def _changes(old: Experiment, new: Experiment) -> Iterator[str]:
    yield from changed_values({"seed": old.seed, "budget": old.budget}, {"seed": new.seed, "budget": new.budget})
    yield from changed_values(old.versions, new.versions, "the version of {key}")
    agents, games = {agent.label: agent for agent in old.agents}, {game.name: game for game in old.games}
    for agent in new.agents:
        if earlier := agents.get(agent.label):
            before, after = ({"name": each.name, "carry": each.carry, **each.settings} for each in (earlier, agent))
            yield from changed_values(before, after, f"{{key}} of {agent.label!r}")
            yield from _changed_parts(earlier, agent, agent.label)
    for game in new.games:
        if game.name in games:
            yield from _changed_parts(games[game.name], game, game.name)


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
        games[game.name] = game.model_copy(update={"levels": levels, "fingerprints": marks})
    return new.model_copy(
        update={
            "agents": list(agents.values()),
            "games": list(games.values()),
            "runs": max(old.runs, new.runs),
            "learner_has_own_core": old.learner_has_own_core or new.learner_has_own_core,
        }
    )
