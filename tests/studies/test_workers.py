import itertools
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import multiprocess
import psutil
import pytest
from support import wait_for

from hyperheur.errors import HyperheurError
from hyperheur.studies.workers import Failed, Finished, Note, run_tasks

METHODS = [method for method in ("fork", "spawn") if method in multiprocess.get_all_start_methods()]
each_method = pytest.mark.parametrize("method", METHODS)

SCRIPT = """
import os, sys, time
from contextlib import closing
from hyperheur.studies.workers import run_tasks

def linger(task, report):
    report(os.getpid())
    time.sleep(600)

def main():
    try:
        with closing(run_tasks(linger, range(9), 2, start_method=sys.argv[1])) as events:
            for event in events:
                print(event.message, flush=True)
    except KeyboardInterrupt:
        pass
"""


def obey(task, report):
    match task:
        case "refuse":
            raise HyperheurError("no")
        case "crash":
            return 1 / 0
        case "unpicklable":
            return lambda: 0
        case "die":
            os._exit(3)
        case "child":
            child = multiprocess.Process(target=time.sleep, args=(0,))
            child.start()
            child.join()
            return child.exitcode
        case Path() if not task.exists():
            task.touch()
            psutil.Process().kill()
    report("begun")
    return task


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@each_method
def test_each_task_ends_exactly_once_whatever_happens_to_the_others(method, tmp_path):
    tasks = ["refuse", "crash", "unpicklable", "die", "child", tmp_path / "killed once", None, *range(20)]
    events = list(run_tasks(obey, tasks, 2, retries=1, start_method=method))
    ends = {event.task: event for event in events if not isinstance(event, Note)}
    assert sum(not isinstance(event, Note) for event in events) == len(ends) == len(tasks)
    assert ends["refuse"] == Failed("refuse", "no")
    assert "ZeroDivisionError" in ends["crash"].cause
    assert isinstance(ends["unpicklable"], Failed)
    assert ends["die"] == Failed("die", "its worker exited with code 3 (attempt 2)", exit_code=3)
    assert ends["child"] == Finished("child", 0)
    for task in tasks[5:]:
        assert events.index(Note(task, "begun")) < events.index(Finished(task, task))
    assert not multiprocess.active_children()


def test_tasks_are_drawn_lazily_and_closing_ends_the_workers():
    tasks = itertools.count()
    with closing(run_tasks(obey, tasks, 2)) as events:
        assert len(list(itertools.islice(events, 20))) == 20
    assert next(tasks) < 20 and not multiprocess.active_children()


def test_no_tasks_and_bad_counts():
    assert list(run_tasks(obey, [])) == []
    with pytest.raises(HyperheurError, match="workers must be"):
        list(run_tasks(obey, [1], 0))


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
@each_method
@pytest.mark.parametrize("ending", ["ctrl-c", "kill"])
def test_busy_workers_end_quietly_with_their_parent(method, ending, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT + "if __name__ == '__main__': main()")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "script.py", method], start_new_session=True, **pipes) as parent:
        workers = [int(parent.stdout.readline()) for _ in range(2)]
        os.killpg(parent.pid, signal.SIGINT) if ending == "ctrl-c" else parent.kill()
        wait_for(lambda: all(map(is_gone, workers)), 30)
        assert parent.stderr.read() == ""


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT + "main()")
    result = subprocess.run([sys.executable, "script.py", "spawn"], capture_output=True, text=True, timeout=60)
    assert "a worker could not start" in result.stderr
