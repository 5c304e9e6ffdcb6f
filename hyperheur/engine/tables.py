"""A description and a level turned into the tables of a `Rules` record."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any

from hyperheur.engine import layout
from hyperheur.engine.binding import AVATAR_CODES, EFFECT_CODES, NPC_CODES, TERMINATION_CODES
from hyperheur.engine.layout import NONE, field_name
from hyperheur.engine.own_shots import avatar_types, made_by_avatars, own_shots
from hyperheur.engine.terrain import Terrain
from hyperheur.vgdl.description import GameDescription, Level, Rule, SpriteType
from hyperheur.vgdl.effects import TIMER_KEYS, Trait
from hyperheur.vgdl.keys import STILL, Form, Key

CROWD_SIZE = 2  # For fewer sprites, a survey costs more than it saves.
_JAVA_SPRITE_CAP = 10_000
_PURSUING_RULES = ("path_alt_chaser", "random_path_alt_chaser")
_CATEGORY_FLAGS = {
    "is_resource": layout.RESOURCE,
    "portal": layout.PORTAL,
    "is_npc": layout.NPC,
    "is_static": layout.IMMOVABLE,
}


def category_of(sprite_type: SpriteType) -> int:
    if sprite_type.sprite_class and sprite_type.sprite_class.is_avatar:
        return layout.AVATAR
    return next((category for flag, category in _CATEGORY_FLAGS.items() if sprite_type.values[flag]), layout.MOVABLE)


def _mask(numbers: Iterable[int]) -> int:
    unsigned = reduce(or_, (1 << (number & 63) for number in numbers), 0)
    return unsigned - (unsigned >> 63 << 64)


class TableBuilder:
    """Fills a zeroed `Rules` record, but for the terrain and its links, which come with the level's sprites."""

    def __init__(self, rules: Any, game: GameDescription, level: Level) -> None:
        self._rules, self._game, self._level = rules, game, level
        self._listed = 0
        self._rule_numbers = {rule: number for number, rule in enumerate(game.rules)}
        self._pairs = [(first, second, rule) for first, second, rule in game.pairs if rule.values["enabled"]]
        self._terrain = Terrain(game, level)
        self._placed, self._products = Counter(number for number, _, _ in level.placements), game.products()
        self._pooled = (set(self._placed) - self._terrain.types) | self._products

    def build(self) -> None:
        self._fill_level()
        resources = self._game.resources()
        self._rules["resource_count"] = len(resources)
        for number, sprite_type in enumerate(self._game.types):
            self._fill_kind(number, sprite_type, resources)
        present = self._pooled | set(self._terrain.piece_counts)
        self._members = [self._list(n for n in each.family if n in present) for each in self._game.types]
        self._fill_rules()
        self._fill_edges()
        self._fill_pairs()
        self._number_pieces()
        self._fill_orders()
        self._fill_solos()

    def timers(self) -> list[tuple[int, int, int]]:
        """Due tick, rule and subject of each TIME line. The value of nextExecution is never read, only its presence."""
        return [
            (NONE if rule.values["nextExecution"] == -1 else rule.values["timer"], self._rule_numbers[rule], subject)
            for subject, rule in self._game.timed
            if self._runs(rule, lacking=Trait.USES_B)
        ]

    @staticmethod
    def _runs(rule: Rule, lacking: Trait = Trait.NONE) -> bool:
        traits = rule.declaration.traits
        switched_off = rule.values["inBatch"] and Trait.BATCH not in traits
        return rule.values["enabled"] and not switched_off and not traits & lacking

    def _family(self, number: int) -> tuple[int, ...]:
        return self._game.types[number].family

    def _list(self, numbers: Iterable[int]) -> tuple[int, int]:
        items = list(numbers)
        start, self._listed = self._listed, self._listed + len(items)
        self._rules["listed"][start : self._listed] = items
        return start, self._listed

    def _store(self, record: Any, keys: Mapping[str, Key], values: Mapping[str, Any]) -> None:
        for name, key in keys.items():
            if name in values and key.form != Form.TEXT:
                is_list = key.form in (Form.SPRITES, Form.RESOURCES)
                record[field_name(name, key.form)] = self._list(values[name]) if is_list else values[name]

    def _fill_level(self) -> None:
        rules, level, game = self._rules, self._level, self._game
        rules["block"], rules["per_block"] = level.block_size, -(-(1 << 40) // level.block_size)
        rules["columns"], rules["rows"] = level.columns, level.rows
        rules["last_x"], rules["last_y"] = level.columns * level.block_size - 1, level.rows * level.block_size - 1
        rules["type_count"] = len(game.types)
        # A level that Java would cut short gets the usual room on top of its own sprites.
        placed = len(level.placements)
        rules["sprite_cap"] = _JAVA_SPRITE_CAP + (placed if placed > _JAVA_SPRITE_CAP + 1 else 0)
        rules["grid_cells"], rules["terrain_links"] = (level.columns + 2) * (level.rows + 2), layout.END + 1
        nobody = rules["work"]["nobody"]
        nobody["handle"] = nobody["purse"] = NONE
        nobody["dead"] = True
        blocking = {number for number in game.obstacles if not game.types[number].values["hidden"]}
        cells = [row * level.columns + column for number, column, row in level.placements if number in blocking]
        rules["obstacles"][cells] = True

    def _fill_kind(self, number: int, sprite_type: SpriteType, resources: list[int]) -> None:
        kind, declared, values = self._rules["kinds"][number], sprite_type.sprite_class, sprite_type.values
        kind["family"], kind["rivals"] = self._list(sprite_type.family), self._list(sprite_type.rivals)
        self._rules["ranks"][number] = NONE
        self._rules["ranks"][number, sprite_type.family] = range(len(sprite_type.family))
        kind["purse_index"] = resources.index(number) if number in resources else NONE
        kind["category"], kind["stype"] = category_of(sprite_type), NONE
        kind["original"] = self._terrain.originals.get(number, NONE)
        if declared is None:
            return
        self._store(kind, declared.keys, values)
        kind["can_be_made"] = all(name in sprite_type.settings for name, key in declared.keys.items() if key.required)
        kind["behaviour"] = (AVATAR_CODES if declared.is_avatar else NPC_CODES)[declared.rule]
        kind["cooldown"] = max(values["cooldown"], 1)
        kind["actions"] = _mask(declared.actions or ())
        kind["is_avatar"], kind["feels_ground"] = declared.is_avatar, declared.feels_ground
        kind["gives_resource"], kind["picks_missiles"] = "resource_name" in values, "stypeMissile" in values
        kind["resource_limit"] = values["limit"] if declared.name == "Resource" else 0
        only_drifts = declared.rule == "drift" and values["timeToLive"] < 0 and values["cooldown"] <= 1
        kind["can_rest"] = only_drifts and self._never_moves_itself(number, values)
        kind["can_cruise"] = only_drifts and not values["physicstype"]
        kind["pursues"] = declared.rule in _PURSUING_RULES
        for prey in values["stype1"] if kind["pursues"] else ():
            self._rules["kinds"]["is_pursued"][list(self._family(prey))] = True
        self._fill_prototype(kind["prototype"], number, values, kind["stype"])

    def _never_moves_itself(self, number: int, values: Mapping[str, Any]) -> bool:
        is_turned = any(
            rule.values.get("takeOrientation") and rule.values["stype"] == number for rule in self._game.rules
        )
        may_move = values["physicstype"] or values["is_oriented"] or values["orientation"] != STILL or is_turned
        return values["is_static"] or not may_move

    def _fill_prototype(self, sprite: Any, number: int, values: Mapping[str, Any], spawn_type: int) -> None:
        sprite["type"], sprite["spawn_type"], sprite["fresh"] = number, spawn_type, True
        sprite["next"] = sprite["purse"] = sprite["memory"] = sprite["heading"] = NONE
        sprite["w"] = sprite["last_w"] = int(self._level.block_size * values["wMult"])
        sprite["h"] = sprite["last_h"] = int(self._level.block_size * values["hMult"])
        sprite["facing_x"], sprite["facing_y"] = values["orientation"]
        sprite["oriented"] = values["is_oriented"] or values["orientation"] != STILL
        sprite["max_health"] = values["maxHealthPoints"] or values["healthPoints"]
        sprite["health"] = min(values["healthPoints"], sprite["max_health"])
        for name in ("speed", "rotation", "timeToLive", "on_ground"):
            sprite[field_name(name)] = values[name]

    def _fill_rules(self) -> None:
        remembering = 0
        for rule, number in self._rule_numbers.items():
            record, declaration = self._rules["rules"][number], rule.declaration
            self._store(record, {**declaration.keys, **TIMER_KEYS}, rule.values)
            record["code"], record["timed"] = EFFECT_CODES[declaration.name], rule.timed
            if not self._runs(rule):  # An effect that inBatch has switched off does nothing, but still gives events.
                record["code"] = NONE
            record["named_code"] = EFFECT_CODES.get(rule.values.get("ftype", ""), NONE)
            runs_later = rule.delayed and self._runs(rule.delayed, lacking=Trait.USES_A | Trait.USES_B)
            record["delayed"] = self._rule_numbers[rule.delayed] if rule.delayed and runs_later else NONE
            if not rule.values["applyScore"] and Trait.CONDITIONAL not in declaration.traits:
                record["score_change"] = record["score_change_if_killed"] = 0
            record["changes_a"] = Trait.CHANGES_A in declaration.traits
            if self._terrain.swaps_twins(rule):
                record["swaps_twins"], record["has_last_word"] = True, self._terrain.has_last_word(rule)
            if Trait.REMEMBERS in declaration.traits:
                record["bit"], remembering = remembering, remembering + 1
        self._rules["termination_count"] = len(self._game.terminations)
        for record, rule in zip(self._rules["terminations"], self._game.terminations, strict=False):
            self._store(record, rule.declaration.keys, rule.values)
            record["code"] = TERMINATION_CODES[rule.declaration.name]
            for member in {member for named in rule.named_types() for member in self._family(named)}:
                self._rules["kinds"]["is_counted"][list(self._family(member))] = True

    def _fill_interaction(self, record: Any, first: int, second: int, rule: Rule) -> None:
        record["first"], record["second"], record["rule"] = first, second, self._rule_numbers[rule]
        record["firsts"], record["is_unusual"] = self._members[first], rule.values["inBatch"]
        record["first_of_firsts"] = self._rules["listed"][record["firsts"]["start"]]
        record["first_mask"], record["second_mask"] = _mask(self._family(first)), _mask(self._family(second))

    def _fill_edges(self) -> None:
        edges = [(subject, rule) for subject, rule in self._game.edges if self._runs(rule, lacking=Trait.USES_B)]
        self._rules["edge_count"] = len(edges)
        for record, (subject, rule) in zip(self._rules["edges"], edges, strict=False):
            self._fill_interaction(record, subject, subject, rule)

    def _fill_pairs(self) -> None:
        rules = self._rules
        rules["pair_count"] = len(self._pairs)
        numbers_by_names = defaultdict(list)
        for number, (first, second, rule) in enumerate(self._pairs):
            self._fill_interaction(rules["pairs"][number], first, second, rule)
            numbers_by_names[first, second].append(number)
            if rule.declaration.name in ("stepBack", "undoAll"):
                rules["kinds"]["may_step_back"][list(self._family(first))] = True

        stacked, players = self._terrain.stacked_types(), avatar_types(self._game) | made_by_avatars(self._game)
        for (first, second), numbers in numbers_by_names.items():
            firsts, seconds = list(self._family(first)), list(self._family(second))
            for own, others in ((firsts, seconds), (seconds, firsts)):
                rules["kinds"]["interests"][own] |= _mask(others)
                rules["pairs_between"][[[n & 63] for n in own], [n & 63 for n in others]] |= _mask(numbers)
            scans_terrain = any(a in firsts and b in seconds for a, b in stacked)
            rules["pairs"]["scans_terrain"][numbers] = scans_terrain
            rules["pairs"]["has_contacts"][numbers] = not players.isdisjoint(firsts + seconds)
            has_walker = rules["kinds"]["feels_ground"][firsts].any()
            rules["pairs"]["is_unusual"][numbers] |= scans_terrain or has_walker or len(self._game.types) > 64
            # Neither terrain on terrain nor ground just below a walker shows in the grid.
            if scans_terrain or has_walker:
                rules["always_pending"] |= _mask(numbers)

    def _fill_orders(self) -> None:
        """A tick visits only the types that can be in the pool."""
        rules, game, pooled = self._rules, self._game, self._pooled
        order = [number for number in reversed(game.sprite_order) if number in pooled]
        rules["update_count"], rules["update_order"][: len(order)] = len(order), order
        at_edges = {member for subject, _ in game.edges for member in self._family(subject)}
        linked = [number for number in sorted(pooled) if rules["kinds"]["interests"][number] or number in at_edges]
        rules["linked"] = [_mask(n for n in linked if n >> 6 == word) for word in range(len(rules["linked"]))]
        rules["exact_bits"] = _mask(range(64)) if len(game.types) <= 64 else 0
        for place, number in enumerate(order):
            rules["kinds"][number]["update_bit"] = 0 if rules["kinds"][number]["is_avatar"] else _mask([place])
        for number in linked:  # A crowd that collides with itself is often disbanded, so it must promise more.
            kind = rules["kinds"][number]
            kind["crowd_size"] = 4 * CROWD_SIZE if kind["interests"] & _mask([number]) else CROWD_SIZE
        rules["crowdable"] = _mask(self._crowdable([number for number in linked if self._may_be_many(number)]))

        # StopCounter's switch can release an earlier counter one tick after the counts changed.
        ticks = [rule.values["limit"] for rule in game.terminations if rule.declaration.name == "Timeout"]
        ticks += [0 for rule in game.terminations if rule.declaration.name == "StopCounter"]
        rules["judged_from"] = min([*ticks, layout.LAST_TICK])

    def _fill_solos(self) -> None:
        rules, game = self._rules, self._game
        rules["has_solos"] = len(game.types) <= 64 and not rules["kinds"]["feels_ground"].any()
        # Templates that go by category rely on finding the own shots in none but FROM_AVATAR.
        unfit = {number for number, each in enumerate(game.types) if category_of(each) != layout.MOVABLE}
        shots = sorted(own_shots(game, {*self._placed, *unfit})) if rules["has_solos"] else []
        avatars = _mask(avatar_types(game))
        rules["shot_types"], rules["own_types"] = _mask(shots), _mask(shots) | avatars
        rules["shot_interests"] = reduce(or_, rules["kinds"]["interests"][shots], 0)
        rules["shot_places"] = reduce(or_, rules["kinds"]["update_bit"][shots], 0)
        for rule, number in self._rule_numbers.items():
            record = rules["rules"][number]
            if record["score_change"] or rule.timed:
                record["entangling"] = rules["own_types"]
            elif Trait.PRIVATE not in rule.declaration.traits:
                record["entangling"] = avatars if rule.declaration.name == "killSprite" else rules["own_types"]

    def _may_be_many(self, number: int) -> bool:
        kind = self._rules["kinds"][number]
        if kind["is_avatar"] or number in self._game.types[number].rivals:
            return False
        return number in self._products or bool(self._placed[number] >= kind["crowd_size"])

    def _crowdable(self, numerous: list[int]) -> list[int]:
        """The types that collide, but neither are nor meet a walker, which feels for ground beyond its cells."""
        kinds, count = self._rules["kinds"], len(self._game.types)
        if count > 64:  # A mask of crowds must be exact.
            return []
        walkers = [number for number in range(count) if kinds["feels_ground"][number]]
        colliding = [number for number in numerous if kinds["interests"][number] and number not in walkers]
        return [number for number in colliding if not kinds["interests"][number] & _mask(walkers)]

    def _number_pieces(self) -> None:
        words = 0
        for number, count in sorted(self._terrain.piece_counts.items()):
            kind = self._rules["kinds"][number]
            kind["first_piece"], kind["last_piece"] = 64 * words, 64 * words + count
            words += (count + 63) // 64
        self._rules["standing_words"] = words
