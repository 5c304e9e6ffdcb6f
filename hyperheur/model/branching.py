"""Steps for a search whose branches share a seed. Those that also share a scene play its tick once, where they can.

The child always plays on as it would after a whole tick. `engine/solo.py` says when the avatar can move alone.
"""

from hyperheur.compiling.bits import scramble
from hyperheur.compiling.intrinsics import call_at, start_of
from hyperheur.compiling.jit import inlined, kernel
from hyperheur.engine.copying import world_at
from hyperheur.engine.java_random import seeded_generators
from hyperheur.engine.own_part import copy_avatar, copy_own_part, load_own_part, save_own_part, shots_key
from hyperheur.engine.solo import footprint_size
from hyperheur.model.forward import copy, count_call, has_calls
from hyperheur.model.keys import scene_key
from hyperheur.model.records import SCENE_BYTES, Model, SimState, rules_in, scene_name, world_in
from hyperheur.model.store import aligned, empty, find_scene, has_room, keep_scene, load_scene

Generators = tuple[int, int]
_FEWEST_SCENES, _CACHED_BYTES = 16, 1 << 17  # More would fall out of the processor's cache.
_MOST_SCENES = 128


@inlined
def branch(model: Model, child: SimState, parent: SimState, action: int, seed: int) -> None:
    """As `try_action`. The child and the parent must be two states."""
    _branch(model, child, parent, action, seeded_generators(seed))


@inlined
def branch_on(model: Model, child: SimState, parent: SimState, action: int) -> None:
    """As `branch`, but chance follows from the parent's own generators."""
    _branch(model, child, parent, action, (world_in(parent).random, world_in(parent).spare_random))


@inlined
def _branch(model: Model, child: SimState, parent: SimState, action: int, generators: Generators) -> None:
    # A scene that follows by itself is named after the last one and the generators.
    name = scramble(scene_name(model, world_in(parent)) ^ generators[0] ^ scramble(generators[1]))
    scene = find_scene(model.next_scenes, name)
    if scene and has_calls(model) and _play_solo(model, child, parent, action, scene, False):
        count_call(model, child)
    else:
        _branch_with_shots(model, child, parent, action, generators, name)


@kernel
def _branch_with_shots(
    model: Model, child: SimState, parent: SimState, action: int, generators: Generators, name: int
) -> None:
    """A scene that shots have hit is named after them too."""
    shots = shots_key(rules_in(model), world_in(parent))
    hit_name = scramble(name + shots)
    scene = find_scene(model.next_scenes, hit_name) if shots else 0
    if scene and has_calls(model) and _play_solo(model, child, parent, action, scene, True):
        count_call(model, child)
    else:
        _play_whole_tick(model, child, parent, action, generators, name, hit_name)


@inlined
def _footprint_size(model: Model) -> int:
    return aligned(footprint_size(rules_in(model)))


@inlined
def _play_solo(model: Model, child: SimState, parent: SimState, action: int, scene: int, is_hit: bool) -> bool:
    """Returns whether it holds. It is played in the parent, whose own part is then put back."""
    rules, before, after = rules_in(model), world_in(parent), world_in(child)
    save_own_part(rules, model.before_solo, before)
    rules.work.is_solo, rules.work.leaves_shots, rules.work.footprint = True, is_hit, scene - _footprint_size(model)
    call_at(model.tick, rules, before, action)
    rules.work.is_solo, rules.work.leaves_shots, rules.work.footprint = False, False, 0
    if not rules.work.is_entangled:
        load_scene(model, child, scene)
        if is_hit:  # All states with this scene have the same shots.
            copy_avatar(after, before)
        else:
            copy_own_part(rules, after, before)
        after.random, after.spare_random = world_at(scene).random, world_at(scene).spare_random
    load_own_part(rules, before, model.before_solo)
    return not rules.work.is_entangled


@inlined
def _play_whole_tick(
    model: Model, child: SimState, parent: SimState, action: int, generators: Generators, name: int, hit_name: int
) -> None:
    copy(model, child, parent)
    world_in(child).random, world_in(child).spare_random = generators
    if not has_calls(model):
        return
    rules, store = rules_in(model), model.next_scenes
    is_large = model.scenes_kept >= _FEWEST_SCENES and store.next - start_of(model.scene_memory) > _CACHED_BYTES
    if is_large or model.scenes_kept == _MOST_SCENES or not has_room(store):
        empty(store, aligned(start_of(model.scene_memory)), SCENE_BYTES)
        model.scenes_kept = 0
    rules.work.footprint = store.next if rules.has_solos else 0
    call_at(model.tick, rules, world_in(child), action)
    rules.work.footprint = 0
    if not rules.work.is_entangled:
        world_in(child).scene_name = hit_name if rules.work.shots_have_hit else name
        if not find_scene(store, world_in(child).scene_name):
            scene_key(model, child)
            store.next, model.scenes_kept = store.next + _footprint_size(model), model.scenes_kept + 1
            keep_scene(model, store, child)
    count_call(model, child)
