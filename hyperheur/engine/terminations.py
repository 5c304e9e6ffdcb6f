"""One kernel for each termination in `vgdl.effects`. Each says whether it holds."""

from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.layout import NONE, Rule, Rules, World
from hyperheur.engine.pool import family_count, variety


@inlined
def _live(rules: Rules, world: World, sprite_type: int) -> int:
    return family_count(rules, world, sprite_type, True) if sprite_type != NONE else 0


@inlined
def _sum(rules: Rules, world: World, rule: Rule) -> int:
    return _live(rules, world, rule.stype1) + _live(rules, world, rule.stype2) + _live(rules, world, rule.stype3)


@inlined
def sprite_counter(rules: Rules, world: World, rule: Rule) -> bool:
    return bool(_live(rules, world, rule.stype) <= rule.limit and not world.counters_stopped)


@kernel
def sprite_counter_more(rules: Rules, world: World, rule: Rule) -> bool:
    return bool(_live(rules, world, rule.stype) >= rule.limit and not world.counters_stopped)


@kernel
def multi_sprite_counter(rules: Rules, world: World, rule: Rule) -> bool:
    total = _sum(rules, world, rule)
    return bool((total == rule.limit or (rule.min and total > rule.limit)) and not world.counters_stopped)


@kernel
def multi_sprite_counter_sub_types(rules: Rules, world: World, rule: Rule) -> bool:
    counted = _live(rules, world, rule.stype1) == rule.limit
    return bool(counted and variety(rules, world, rule.stype1) == rule.sub_types_num and not world.counters_stopped)


@kernel
def timeout(rules: Rules, world: World, rule: Rule) -> bool:
    return bool(world.tick >= rule.limit)


@kernel
def stop_counter(rules: Rules, world: World, rule: Rule) -> bool:
    total = _sum(rules, world, rule)
    world.counters_stopped = total > rule.limit if rule.min else total == rule.limit
    return False
