"""The SpriteSet section: a tree of lines turned into numbered types."""

from dataclasses import dataclass, field

from hyperheur.vgdl.classes import CLASSES, COMMON_KEYS, SpriteClass
from hyperheur.vgdl.description import AVATAR, WALL, SpriteType
from hyperheur.vgdl.keys import NO_TYPE, Setting, read_values, split_settings
from hyperheur.vgdl.limits import MAX_SIZE_FACTOR, MAX_TYPES
from hyperheur.vgdl.py_vgdl import WORDS, translation
from hyperheur.vgdl.source import Line
from hyperheur.vgdl.unknown_keys import check_keys


@dataclass
class _Node:
    name: str
    line: Line
    sprite_class: SpriteClass | None
    own_settings: dict[str, Setting]
    ancestors: list[_Node] = field(default_factory=list)
    descendants: list[_Node] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, Setting]:
        return {name: setting for node in (*self.ancestors, self) for name, setting in node.own_settings.items()}


def read_sprite_set(section: Line, warnings: list[str]) -> tuple[list[SpriteType], list[int]]:
    """The types by number, and the sprite order."""
    nodes = [
        _Node("wall", section, CLASSES["Immovable"], {"solid": Setting("True", section)}),
        _Node("avatar", section, CLASSES["MovingAvatar"], {}),
    ]
    for line in section.children:
        _read_node(line, [], None, nodes, warnings)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(node.name for node in nodes))}
    last_definitions = {node.name: node for node in nodes}
    for node in nodes:
        warnings += _key_warnings(node) + _physics_warnings(node)

    order = [WALL]
    for number in [*(numbers[node.name] for node in nodes[2:] if not node.descendants), AVATAR]:
        order = [*(other for other in order if other != number), number]
    return [_sprite_type(last_definitions[name], last_definitions, numbers) for name in numbers], order


def _read_node(
    line: Line, ancestors: list[_Node], inherited: SpriteClass | None, nodes: list[_Node], warnings: list[str]
) -> None:
    names, rest = line.sides()
    words, settings = split_settings(line, rest)
    if len(names) > 1:
        raise line.error("expected one name before the '>'", names[1])
    for word in words:
        if word not in CLASSES:
            raise line.unknown_term("class", word, CLASSES)
    named = CLASSES[words[-1]] if words else None
    if named and inherited and named is not inherited:
        problem = f"{names[0]!r} names {named.name}, but the {inherited.name} that it inherits overrides that"
        warnings.append(line.message(problem, named.name))

    node = _Node(names[0], line, inherited or named, settings, ancestors)
    nodes.append(node)
    if len(nodes) > MAX_TYPES:
        raise line.error(f"over the limit of {MAX_TYPES} sprite types")
    for ancestor in ancestors:
        ancestor.descendants.append(node)
    for child in line.children:
        _read_node(child, [*ancestors, node], named or inherited, nodes, warnings)


def _key_warnings(node: _Node) -> list[str]:
    known = dict(COMMON_KEYS)
    for heir in (node, *node.descendants):
        known |= heir.sprite_class.keys if heir.sprite_class else {}
    return check_keys(repr(node.name), node.own_settings, known)


def _physics_warnings(node: _Node) -> list[str]:
    """Where ignoring one of py-vgdl's names leaves other physics than the name says."""
    setting = node.own_settings.get("physicstype")
    if setting is None or setting.text not in WORDS["physicstype"]:
        return []
    classes = [heir.sprite_class for heir in (node, *node.descendants) if heir.sprite_class]
    if setting.text == "GridPhysics" and not any(each.keys["physicstype"].default for each in classes):
        return []
    problem = f"{setting.text} is ignored, as in Java, so {node.name!r} has its class's default physics"
    return [setting.line.message(problem, setting.text, translation("physicstype", setting.text))]


def _sprite_type(node: _Node, definitions: dict[str, _Node], numbers: dict[str, int]) -> SpriteType:
    def family(member: _Node) -> list[int]:
        return [numbers[relative.name] for relative in (*member.ancestors, member, *member.descendants)]

    settings = node.settings
    values = read_values(node.sprite_class.keys if node.sprite_class else COMMON_KEYS, settings, numbers)
    if values.get("resource_name") == NO_TYPE:
        values["resource_name"] = numbers[node.name]
    for factor in ("wMult", "hMult"):
        if not 0 < values[factor] <= MAX_SIZE_FACTOR:
            raise settings[factor].line.error(f"{factor} must be above 0 and at most {MAX_SIZE_FACTOR}", factor)

    rivals = [
        number
        for member in (*node.ancestors, node)
        if read_values({"singleton": COMMON_KEYS["singleton"]}, member.own_settings, numbers)["singleton"]
        for number in family(definitions[member.name])
    ]
    return SpriteType(
        node.name,
        node.sprite_class,
        values,
        tuple(dict.fromkeys(family(node))),
        tuple(dict.fromkeys(rivals)),
        settings,
        node.line,
    )
