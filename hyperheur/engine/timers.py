"""The queue of timed effects: a chain of pool slots, earliest first."""

from hyperheur.compiling.jit import kernel
from hyperheur.engine.layout import LAST_TICK, NONE, World
from hyperheur.engine.pool import take_slot, timer_in


@kernel
def queue_timer(world: World, due: int, rule: int, subject: int) -> None:
    """Among equal due ticks, the one queued last goes first."""
    slot = take_slot(world) if due <= LAST_TICK else NONE
    if slot == NONE:
        return
    previous, following = NONE, world.timers
    while following != NONE and timer_in(world, following).due < due:
        previous, following = following, timer_in(world, following).next
    timer = timer_in(world, slot)
    timer.next, timer.due, timer.rule, timer.subject = following, due, rule, subject
    if previous == NONE:
        world.timers = slot
    else:
        timer_in(world, previous).next = slot
