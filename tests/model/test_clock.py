"""The time that an agent is charged."""

import pytest

from hyperheur.model import clock


@pytest.mark.parametrize(("counts_all_threads", "is_late"), [(False, False), (True, True)])
def test_only_several_threads_can_use_more_time_than_has_passed(monkeypatch, counts_all_threads, is_late):
    readings = iter([5.0, 1005.0])
    for name in ("thread_seconds", "process_seconds"):
        monkeypatch.setattr(clock, name, lambda: next(readings))
    assert (clock.Clock(100, counts_all_threads).spent > 100) == is_late
