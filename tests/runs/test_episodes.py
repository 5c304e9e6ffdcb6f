"""`play --episodes`: each time through the levels has its own seed, in everything that shows it again."""

import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from rich.console import Console
from support import COMMAND, invoke, wait_for

import hyperheur
from hyperheur.runs.replays import log_replay
from hyperheur.views.terminal.watchers import LiveWatcher

FROZEN = ["picnic", "--heuristic", "score", "--budget", "10calls", "--seed", "5"]


def told(episodes):
    return [(each.level, each.seed, each.outcome, each.score, each.actions) for each in episodes]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two levels, twice, of a game in which chance plays a part."""
    out = tmp_path_factory.mktemp("runs")
    return hyperheur.play("picnic", [0, 1], episodes=2, seed=5, budget="10calls", heuristic="score", out=out)


def test_each_time_through_the_levels_has_the_next_seed(run):
    assert [(each.level, each.seed) for each in run.episodes] == [(0, 5), (1, 5), (0, 6), (1, 6)]
    assert (run.info.levels, run.info.episodes, run.info.seed) == ([0, 1, 0, 1], 2, 5)
    assert "seeds 5 to 6" in invoke("inspect", run.folder).stdout
    report = json.loads(invoke("inspect", run.folder, "--json").stdout)
    assert [row["seed"] for row in report["episodes"]] == [5, 5, 6, 6]


@pytest.mark.parametrize(("episode", "seed"), [(1, 5), (2, 6)])
def test_an_episode_is_replayed_and_titled_with_its_own_seed(run, episode, seed):
    result, states = run.episodes[episode], run.states(episode)
    assert states[0].packed == run.game(episode).start(seed).packed != run.game(episode).start(seed + 1).packed
    assert (states[-1].outcome, states[-1].reported_score) == (result.outcome, result.score)

    title, chosen = f"seed {seed}, episode {episode} ({episode + 1}", [run.folder, "--episode", episode]
    shown = invoke("replay", *chosen)
    assert (title in shown.stdout, shown.stderr) == (True, "")
    assert title in invoke("inspect", *chosen, "--tick", 0).stdout
    invoke("replay", *chosen, "--log", "log.txt")
    assert Path("log.txt").read_text().startswith(f"{seed} ")
    assert log_replay(Path("log.txt"), run.game(episode)).states[-1].packed == states[-1].packed


def test_lost_results_are_worked_out_with_their_own_seeds(run):
    (Path(shutil.copytree(run.folder, "cut")) / "episodes.jsonl").unlink()
    assert told(hyperheur.load_run("cut").episodes) == told(run.episodes)


def test_a_killed_run_opens_up_to_its_last_move():
    process = subprocess.Popen([*COMMAND, "play", *FROZEN, "--episodes", "100"], stdout=subprocess.DEVNULL)
    try:
        actions = wait_for(lambda: next(Path().glob("runs/*/actions-2.txt"), None))
    finally:
        process.kill()
        process.wait()
    killed = hyperheur.load_run(actions.parent)
    assert 3 <= len(killed.episodes) < 100
    assert [each.seed for each in killed.episodes] == list(range(5, 5 + len(killed.episodes)))
    assert invoke("inspect", "runs").exit_code == invoke("replay", "runs").exit_code == 0


def test_the_command_sums_up_the_episodes_and_names_the_folder_once():
    lines = invoke("play", *FROZEN, "--episodes", 3).stdout.splitlines()
    run = hyperheur.load_run(lines[-1].removeprefix("run: "))
    assert "picnic, level 0: gp at 10 calls, seed 7, episode 2 (3rd of 3)" in lines
    assert lines[-3].startswith(f"Won {sum(each.outcome == 'win' for each in run.episodes)} of 3 episodes.")
    assert lines[-2] == "  level 0: " + ", ".join(f"{each.outcome} {each.ticks}" for each in run.episodes)
    assert sum(line.startswith("run: ") for line in lines) == 1


def test_an_interrupted_run_is_summed_up_and_named():
    class Interrupted(LiveWatcher):
        def moved(self, state, champion, generation):
            if state.tick == 1 and self._results:
                raise KeyboardInterrupt

    watcher = Interrupted(Console(file=(screen := io.StringIO())))
    with pytest.raises(KeyboardInterrupt):
        hyperheur.play("picnic", episodes=3, agent="random", seed=1, watcher=watcher)
    watcher.close()
    assert screen.getvalue().endswith(f", interrupted 1\nrun: {next(Path('runs').iterdir())}\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--episodes 0", "episodes must be a whole number from 1"),
        ("--episodes -1", "episodes must be a whole number from 1"),
        ("--episodes 1000000", "episodes must be a whole number from 1"),
        ("--episodes 1.5", "not a valid integer"),
        (f"--episodes 2 --seed {2**31 - 1}", "as in Java"),
    ],
)
def test_bad_values_are_refused_before_anything_is_written(arguments, cause):
    result = invoke("play", *arguments.split())
    assert (result.exit_code != 0, cause in result.stderr, result.stdout) == (True, True, "")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("episodes", [2.0, "2", None])
def test_python_takes_only_a_whole_number(episodes):
    with pytest.raises(hyperheur.HyperheurError, match="whole number"):
        hyperheur.play(episodes=episodes)
