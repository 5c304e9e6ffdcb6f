"""The helper that compiles beside the first run."""

import subprocess
import sys

import psutil
import pytest

from hyperheur.compiling.cache import on_compiling
from hyperheur.runs import first_compile
from hyperheur.runs.first_compile import helped_compiling


def helpers():
    return [child for child in psutil.Process().children() if first_compile.__name__ in child.cmdline()]


def test_it_starts_only_when_something_is_compiled_and_ends_with_the_block(monkeypatch):
    monkeypatch.setattr(first_compile, "usable_cores", lambda: 2)
    with helped_compiling("gp"):
        assert not helpers()
        on_compiling.pop()()
        (helper,) = helpers()
    assert not helper.is_running()
    assert not on_compiling


@pytest.mark.parametrize(("cores", "agent"), [(1, "gp"), (2, "own.py")])
def test_there_is_none_on_one_core_or_for_a_users_agent(monkeypatch, cores, agent):
    monkeypatch.setattr(first_compile, "usable_cores", lambda: cores)
    with helped_compiling(agent):
        assert not on_compiling


@pytest.mark.parametrize(
    ("agent", "is_orphan", "status"), [("gp-search", False, 0), ("random", False, 0), ("gp", True, 1)]
)
def test_it_does_its_work_unless_its_parent_is_gone(agent, is_orphan, status):
    with subprocess.Popen([sys.executable, "-m", first_compile.__name__, agent], stdin=subprocess.PIPE) as helper:
        if is_orphan:
            helper.stdin.close()
        assert helper.wait(300) == status
