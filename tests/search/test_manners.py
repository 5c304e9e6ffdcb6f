"""The ways in which a rollout saves calls on a whole level."""

from dataclasses import replace

import pytest
from support import MAZE, Bench, make_game

from hyperheur.search.rollout import QUICK, THOROUGH, Manner

BATS = "wwwwwwwwww\nwA..b..b.w\nw.b..b..gw\nwwwwwwwwww"


def played(level, manner, formula="-path_to(goal)", seed=1, rules=MAZE, **options):
    """The rollout, and its calls."""
    bench = Bench(make_game(level, rules).start(), formula, merge=True, **options)
    return bench.roll_out(seed, manner), bench.model.calls


def test_a_stride_plays_several_steps_of_each_lookahead():
    (slow, slow_calls), (quick, quick_calls) = (played("A...........g", Manner(50, stride=n)) for n in (1, 3))
    assert quick.outcome == slow.outcome == "win"
    assert quick.steps == 12
    assert quick_calls < 0.45 * slow_calls


def test_no_stride_is_taken_beside_a_loss():
    level = "A...........g\nttttttttttttt"
    assert played(level, Manner(50, stride=3)) == played(level, Manner(50))


def test_a_handicap_shortens_the_lookahead_to_one_step_at_least():
    for handicap, depth in ((1, 2), (5, 1)):
        assert played("A.c...g", Manner(20, handicap=handicap)) == played("A.c...g", Manner(20), depth=depth)


def test_forgiveness_takes_back_deaths_by_chance():
    strict, forgiven = (
        [played(BATS, Manner(60, forgives=forgives), seed=seed, depth=1)[0] for seed in range(30)]
        for forgives in (False, True)
    )
    assert not any(each.mishaps for each in strict)
    for one, other in zip(strict, forgiven, strict=True):
        assert one == other if one.outcome != "loss" else other.mishaps or other.outcome == "loss"
    assert sum(each.outcome == "win" for each in forgiven) > sum(each.outcome == "win" for each in strict)


def test_a_death_that_cannot_be_avoided_is_no_mishap():
    rollout, _ = played("Awg", replace(QUICK, patience=0))
    assert (rollout.outcome, rollout.mishaps, rollout.is_whole) == ("loss", 0, True)


def test_a_tree_that_finds_nothing_new_stands_still_until_the_end():
    (tireless, all_calls), (dozing, calls) = (played("A.wg", Manner(2001, patience=n)) for n in (0, 2))
    assert (dozing.outcome, dozing.steps) == (tireless.outcome, tireless.steps)
    assert calls < all_calls / 4


@pytest.mark.parametrize("manner", [QUICK, THOROUGH], ids=["quick", "thorough"])
@pytest.mark.parametrize("level", [BATS, "A.t.c.\n..t.t.\nc...tg"], ids=["chance", "none"])
def test_a_whole_rollout_depends_on_neither_earlier_ones_nor_pauses(level, manner):
    bench = Bench(make_game(level).start(), "score - visits - danger", surveys=True, merge=True, depth=2)
    first = [bench.roll_out(seed, manner) for seed in range(12)]
    assert [bench.roll_out(seed, manner) for seed in range(12)] == first
    bench.begin(0, manner)
    assert [bench.player.play(1) for _ in range(first[0].steps)][-1] == first[0]
