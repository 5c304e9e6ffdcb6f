"""Which types are stored as terrain, and where their pieces lie.

transformToAll may turn one type of terrain into another, and back. The type that the level lacks is then a twin: it
gets pieces in the same places, which do not stand at first, so that the change need not fill the pool.
"""

from collections import Counter, defaultdict
from itertools import dropwhile, product

from hyperheur.engine.layout import NONE
from hyperheur.vgdl.description import GameDescription, Level, Rule, SpriteType
from hyperheur.vgdl.effects import Trait
from hyperheur.vgdl.limits import MAX_LEVEL_SPRITES


class Terrain:
    def __init__(self, game: GameDescription, level: Level) -> None:
        self._game, self._level = game, level
        pairs = [(first, second, rule) for first, second, rule in game.pairs if rule.values["enabled"]]
        self._meetings = [*pairs, *((subject, subject, rule) for subject, rule in game.timed)]
        self.types = {number for number, each in enumerate(game.types) if _is_inert(each)} - self._changed_types()
        self.piece_counts = Counter(number for number, _, _ in level.placements if number in self.types)
        self.originals: dict[int, int] = {}  # by twin
        for rule in filter(self._keeps_terrain, game.rules):
            self._add_twin(rule.values["stypeTo"], rule.values["stype"])

    def swaps_twins(self, rule: Rule) -> bool:
        """Whether the rule's two types have their pieces in the same places."""
        if not self._keeps_terrain(rule):
            return False
        old, new = rule.values["stype"], rule.values["stypeTo"]
        return old != new and self.originals.get(old, old) == self.originals.get(new, new)

    def has_last_word(self, rule: Rule) -> bool:
        """Whether it is a pair's rule, after which no other meets or names its stypeTo."""
        later = list(dropwhile(lambda pair: pair[2] is not rule, self._game.pairs))
        concerned = [number for first, second, _ in later for number in (first, second)]
        concerned += [number for _, _, other in later if other is not rule for number in other.named_types()]
        is_only_for_pairs = bool(later) and all(rule is not each for _, each in (*self._game.edges, *self._game.timed))
        return is_only_for_pairs and not any(rule.values["stypeTo"] in self._family(number) for number in concerned)

    def stacked_types(self) -> set[tuple[int, int]]:
        """The pairs of types that share a cell somewhere."""
        by_cell: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        forms = {number: [number] for number in self.piece_counts}
        for twin, original in self.originals.items():
            forms[original].append(twin)
        for number, column, row in self._level.placements:
            by_cell[column, row] += forms.get(number, ())
        stacks = [Counter(stack) for stack in {tuple(stack) for stack in by_cell.values()}]
        return {(a, b) for stack in stacks for a, b in product(stack, stack) if a != b or stack[a] > 1}

    def _family(self, number: int) -> tuple[int, ...]:
        return self._game.types[number].family

    def _changed_types(self) -> set[int]:
        changed: set[int] = set()
        for first, second, rule in self._meetings:
            traits = rule.declaration.traits
            changed.update(self._family(first) if Trait.CHANGES_A in traits else ())
            changed.update(self._family(second) if Trait.CHANGES_B in traits else ())
        for rule in self._game.rules:
            if Trait.CHANGES_STYPE in rule.declaration.traits and rule.values["stype"] != NONE:
                changed.update(self._family(rule.values["stype"]))
        return changed

    def _keeps_terrain(self, rule: Rule) -> bool:
        if rule.declaration.name != "transformToAll" or rule.values["killSecond"]:
            return False
        old, new = rule.values["stype"], rule.values["stypeTo"]
        if not {old, new} <= self.types:
            return False
        # A line must not meet what it has just made, and pieces do not show how new they are.
        met = [self._family(first) + self._family(second) for first, second, own in self._meetings if own is rule]
        faces_alike = self._game.types[old].values["orientation"] == self._game.types[new].values["orientation"]
        return faces_alike and not any(new in types for types in met)

    def _add_twin(self, twin: int, source: int) -> None:
        count = self.piece_counts[source]
        if count and twin not in self.piece_counts and self.piece_counts.total() + count <= MAX_LEVEL_SPRITES:
            self.originals[twin], self.piece_counts[twin] = self.originals.get(source, source), count


def _is_inert(sprite_type: SpriteType) -> bool:
    """Whether its update does nothing, and it fills exactly one cell."""
    values = sprite_type.values
    return (
        sprite_type.sprite_class is not None
        and sprite_type.sprite_class.rule == "drift"
        and (values["is_static"] or values["speed"] == 0)
        and values["timeToLive"] < 0
        and values["wMult"] == values["hMult"] == 1
    )
