"""Experiments on a real Dask scheduler and workers, each a process of its own on the loopback interface."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import small_experiments as small
from small_experiments import HEAD, LEARNER, lines, mixed_plan, timeless, write_plan
from support import wait_for

from hyperheur import HyperheurError, evolve
from hyperheur.runs.fingerprints import code_versions
from hyperheur.studies.runner import ExperimentWatcher, run_experiment
from hyperheur.studies.workers import usable_cores

distributed = pytest.importorskip("distributed")
QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self._folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, module, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{module}", *QUIET, *map(str, arguments)]
        surroundings = os.environ | {"TMPDIR": str(self._folder)}
        self.processes.append(psutil.Popen(command, cwd=self._folder, env=surroundings, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self, threads, *options):
        return self._start("dask_worker", self.address, "--nthreads", threads, *options)

    def wait_for_workers(self, count):
        with distributed.Client(self.address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == count)

    def close(self):
        for process in reversed(self.processes):
            with suppress(psutil.NoSuchProcess):
                for each in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
            process.wait()


@pytest.fixture
def empty_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.add_worker(1)
        cluster.add_worker(2)
        cluster.wait_for_workers(2)
        yield cluster
    finally:
        cluster.close()


class FileRemover(ExperimentWatcher):
    """The workers cannot read the plan's files if they are gone."""

    def started(self, folder, experiment, done):
        shutil.rmtree("plans")


def test_a_cluster_gives_the_same_results_with_no_shared_files(cluster):
    here = run_experiment(plan := mixed_plan(), "here")
    there = run_experiment(plan, "there", cluster=cluster.address, watcher=FileRemover())
    assert {result.error for result in there} == {None}
    assert timeless(there) == timeless(here)


@pytest.mark.skipif(usable_cores() < 2, reason="a learner needs a second core")
def test_a_learner_in_real_time_runs_on_the_worker_with_two_threads(cluster):
    plan = write_plan(HEAD.replace("100calls", "20ms") + "levels = [0]\n" + LEARNER + 'primitives = "own/set.toml"')
    results = run_experiment(plan, "out", runs=1, cluster=cluster.address, watcher=FileRemover())
    assert [result.error for result in results] == [None]


def test_a_worker_with_another_version_plays_nothing(cluster, monkeypatch):
    monkeypatch.setitem(code_versions(), "deap", "0.1")
    with pytest.raises(HyperheurError, match=r"has deap \S+ in place of 0.1"):
        run_experiment(write_plan(HEAD + 'agents = ["random"]'), "out", cluster=cluster.address)
    assert lines("out") == []


def test_a_file_that_cannot_be_sent_is_refused_before_any_game(cluster):
    plan = mixed_plan()
    Path("plans/own/set.toml").write_text(f"extends = 'minimal'\nplugins = ['{Path('plans/own/plugin.py').resolve()}']")
    with pytest.raises(HyperheurError, match=r"plugin.py cannot be sent"):
        run_experiment(plan, "out", cluster=cluster.address)
    assert not Path("out").exists()


def test_a_game_that_kills_its_process_is_an_error(cluster):
    plan = write_plan(HEAD + 'levels = [0]\nagents = [{name = "walker.py", fault = "dies"}, "random"]')
    results = run_experiment(plan, "out", runs=1, cluster=cluster.address)
    assert [result.error for result in results] == ["its worker exited with code 9 (attempt 3)", None]


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://", "tpc://127.0.0.1:1", "127.0.0.1:x", "127.0.0.1:99999"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(HyperheurError, match="needs a scheduler's address"):
        run_experiment(write_plan(HEAD + 'agents = ["random"]'), "out", cluster=address)


def test_the_games_of_a_killed_worker_go_to_one_that_joins_later(empty_cluster):
    first = empty_cluster.add_worker(1, "--no-nanny")
    empty_cluster.wait_for_workers(1)
    with pytest.raises(HyperheurError, match="--nthreads 2"):
        run_experiment(write_plan(HEAD.replace("100calls", "20ms") + LEARNER), "out", cluster=empty_cluster.address)
    with ThreadPoolExecutor() as thread:
        running = thread.submit(run_experiment, small.gated_plan(), "out", cluster=empty_cluster.address)
        wait_for(lambda: small.waiting_at_gate() or running.done())
        first.kill()
        small.open_gate()
        second = empty_cluster.add_worker(1, "--no-nanny")
        results = running.result(120)
    assert len(lines("out")) == 12
    assert timeless(results) == timeless(run_experiment("plans/plan.toml", "here"))
    second.terminate()
    second.wait(30)


def test_a_lost_scheduler_ends_the_command_with_a_message(empty_cluster, monkeypatch):
    monkeypatch.setattr("hyperheur.studies.cluster._CONNECT_SECONDS", 1)

    class SchedulerKiller(ExperimentWatcher):
        def noted(self, message):
            assert message == "waiting for a worker to join"
            empty_cluster.scheduler.kill()

    plan = write_plan(HEAD + 'agents = ["random"]')
    with pytest.raises(HyperheurError, match="lost the scheduler"):
        run_experiment(plan, "out", cluster=empty_cluster.address, watcher=SchedulerKiller())
    with pytest.raises(HyperheurError, match="no Dask scheduler answers"):
        run_experiment(plan, "out", cluster=empty_cluster.address)


def test_evolve_gives_the_same_on_a_cluster(cluster):
    write_plan("")
    options = {"generations": 2, "runs": 2, "test_games": 1, "settings": {"population": 6, "horizon": 5}}
    there = evolve("plans/maze.txt", "plans/own/set.toml", out="there", cluster=cluster.address, **options)
    here = evolve("plans/maze.txt", "plans/own/set.toml", out="here", **options)
    assert timeless(there.results) == timeless(here.results) and there.curves("set") == here.curves("set")
