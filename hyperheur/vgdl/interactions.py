"""The InteractionSet and TerminationSet sections: lines turned into rules, in the order in which they run."""

from collections import defaultdict

from hyperheur.vgdl.description import GameDescription, Rule
from hyperheur.vgdl.effects import EFFECTS, TERMINATIONS, TIMER_KEYS, Declaration, Trait
from hyperheur.vgdl.keys import Setting, read_values, require_keys, split_settings
from hyperheur.vgdl.limits import MAX_INTERACTIONS, MAX_REMEMBERING_RULES, MAX_RULES, MAX_TERMINATIONS
from hyperheur.vgdl.source import Line, VGDLError
from hyperheur.vgdl.unknown_keys import check_keys


def read_interactions(section: Line, game: GameDescription) -> None:
    types = game.type_numbers
    rules_by_pair: dict[tuple[int, int], list[Rule]] = defaultdict(list)
    edge_lines: list[tuple[int, Rule]] = []
    interactions = 0

    def unknown(name: str, line: Line) -> VGDLError:
        if name.upper() in ("EOS", "TIME"):
            return line.error(f"{name} cannot stand here", name, "Give 'sprite EOS' or 'sprite TIME' its own line.")
        return line.unknown("sprite", name, [*types, "EOS", "TIME"])

    def number(name: str, line: Line) -> int:
        if name not in types:
            raise unknown(name, line)
        return types[name]

    for line in section.flat_children():
        (first, *seconds), rest = line.sides()
        if not seconds:
            raise line.error("expected at least two names before the '>'", first)
        timed = "TIME" in (first.upper(), seconds[0].upper())
        rule = _read_effect(line, rest, timed, game)
        interactions += len(seconds) * max(rule.values["repeat"], 1)
        if interactions > MAX_INTERACTIONS:
            raise line.error(f"over the limit of {MAX_INTERACTIONS:,} interactions, counting pairs and repeats")
        for place, second in enumerate(seconds):
            # Declared sprites come first, even if they are called EOS or TIME.
            if first in types and second in types:
                rules_by_pair[types[first], types[second]] += [rule] * rule.values["repeat"]
                continue
            if "EOS" in (first.upper(), second.upper()):
                edge_lines.append((number(first if second.upper() == "EOS" else second, line), rule))
            elif timed and "TIME" in (first.upper(), second.upper()):
                subject = number(second if first.upper() == "TIME" else first, line)
                if place:
                    game.warnings.append(line.message(f"a timer has one subject, so {second!r} is ignored", second))
                    continue
                game.timed.append((subject, rule))
            else:
                raise unknown(second if first in types else first, line)
            if Trait.USES_B in rule.declaration.traits:
                game.warnings.append(_missing_sprite_warning(rule))

    game.pairs = [(first, second, rule) for (first, second), rules in rules_by_pair.items() for rule in rules]
    game.edges = _edge_visits(edge_lines)


def read_terminations(section: Line, game: GameDescription) -> None:
    for line in section.flat_children():
        words, settings = split_settings(line, line.tokens)
        if not words or words[0] not in TERMINATIONS:
            raise line.unknown_term("termination", (words or line.tokens)[0], TERMINATIONS)
        if len(game.terminations) == MAX_TERMINATIONS:
            raise line.error(f"over the limit of {MAX_TERMINATIONS} terminations")
        declaration = TERMINATIONS[words[0]]
        game.warnings += check_keys(declaration.name, settings, declaration.keys)
        game.terminations.append(_read_rule(declaration, settings, line, game))


def _edge_visits(edge_lines: list[tuple[int, Rule]]) -> list[tuple[int, Rule]]:
    """Each EOS line runs all the EOS effects of its subject."""
    rules_by_subject = defaultdict(list)
    for subject, rule in edge_lines:
        rules_by_subject[subject].append(rule)
    if sum(len(rules) ** 2 for rules in rules_by_subject.values()) > MAX_INTERACTIONS:
        raise edge_lines[-1][1].line.error(f"the EOS lines make over the limit of {MAX_INTERACTIONS:,} interactions")
    return [(subject, rule) for subject, _ in edge_lines for rule in rules_by_subject[subject]]


def _read_effect(line: Line, tokens: list[str], timed: bool, game: GameDescription) -> Rule:
    words, settings = split_settings(line, tokens)
    if not words:
        raise line.error("expected an effect after the '>'")
    declaration = _effect_named(words[-1], line)
    has_ftype = "ftype" in declaration.keys and "ftype" in settings
    named = _effect_named(settings["ftype"].text, line) if has_ftype else None
    queued = named if declaration.name == "addTimer" else None
    known = {**declaration.keys, **(TIMER_KEYS if timed else {}), **(queued.keys if queued else {})}
    game.warnings += check_keys(declaration.name, settings, known)
    delayed = None
    if queued:
        delayed = _read_rule(queued, settings, line, game, timed=True)
        game.rules.append(delayed)
        if queued.traits & (Trait.USES_A | Trait.USES_B):
            game.warnings.append(_missing_sprite_warning(delayed))
    game.rules.append(_read_rule(declaration, settings, line, game, timed, delayed))

    if len(game.rules) > MAX_RULES:
        raise line.error(f"over the limit of {MAX_RULES:,} rules")
    if Trait.REMEMBERS in declaration.traits and (
        sum(Trait.REMEMBERS in rule.declaration.traits for rule in game.rules) > MAX_REMEMBERING_RULES
    ):
        raise line.error(f"over the limit of {MAX_REMEMBERING_RULES} lines that collect or pull")
    return game.rules[-1]


def _effect_named(name: str, line: Line) -> Declaration:
    if name not in EFFECTS:
        raise line.unknown_term("effect", name, EFFECTS)
    return EFFECTS[name]


def _read_rule(
    declaration: Declaration,
    settings: dict[str, Setting],
    line: Line,
    game: GameDescription,
    timed: bool = False,
    delayed: Rule | None = None,
) -> Rule:
    require_keys(declaration.name, declaration.keys, settings, line)
    values = read_values({**declaration.keys, **(TIMER_KEYS if timed else {})}, settings, game.type_numbers)
    if timed and values["repeating"] and values["timer"] < 1:
        raise line.error("a repeating effect needs a timer of at least 1", "repeating")
    return Rule(declaration, values, line, timed, delayed)


def _missing_sprite_warning(rule: Rule) -> str:
    name = rule.declaration.name
    return rule.line.message(f"{name} needs a sprite that a timer or EOS does not give it, so it does nothing", name)
