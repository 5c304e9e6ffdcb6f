"""What `hyperheur inspect` prints."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text
from rich.tree import Tree as Outline

from hyperheur.agents.budget import Budget
from hyperheur.agents.placement import placement_of
from hyperheur.analysis.decisions import Choice, EpisodeReview
from hyperheur.analysis.inspection import InspectedTree, Inspection
from hyperheur.engine.game import State
from hyperheur.runs.wording import player_words
from hyperheur.trees.simplify import simplify
from hyperheur.vgdl.actions import Action
from hyperheur.views.pictures.diagram import Box, Diagram
from hyperheur.views.terminal.board import Board
from hyperheur.views.terminal.console import plain, table_console
from hyperheur.views.terminal.listings import Listing, describe, explanation, number, overview, trials_of

_MOST_ROWS = 12
_FORMULAS, _LEAST_FORMULA_WIDTH = ("formula", "term"), 12
_UNRECORDED = "What chose this move is not on record. The values are worked out afresh, and may favour another move."
_OTHER_TREE = "Another tree played then. The values are worked out afresh, for the tree shown."


@dataclass(frozen=True)
class Printout:
    inspection: Inspection
    inspected: InspectedTree
    heading: str
    listings: dict[str, Listing]
    state: State | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # on the move

    def json_line(self) -> str:
        tree, formula = self.inspected.tree, self.inspection.formula
        return json.dumps(
            {
                "source": str(self.inspection.source),
                "game": self.inspection.game_name or None,
                "kind": self.inspected.place[0],
                "formula": formula(tree),
                "simplified": formula(simplify(tree)),
                "size": len(tree),
                "height": tree.height,
                "generation": self.inspected.generation,
                "fitness": self.inspected.fitness,
                **self.facts,
                **{name: listing.rows for name, listing in self.listings.items()},
            }
        )

    def print(self, every_row: bool = False, every_node: bool = False) -> None:
        console = table_console()
        console.print(Text(plain(self.heading), "bold"), soft_wrap=True)
        if self.state:
            board = Board(self.state.game)
            console.print(board.picture(self.state, console.width), board.legend(self.state), sep="\n")
        self._print_tree(console, every_node)
        if not self.state:
            self._print_longest_serving(console)
        if (value := self.facts.get("value")) is not None:
            console.print(Text(f"\nIn this state, h = {number(value)}"))
        if self.notes:
            console.print(Text("\n".join(["", *self.notes])), soft_wrap=True)
        for listing in self.listings.values():
            if listing.rows:
                _print_listing(console, listing, None if every_row or self.state else _MOST_ROWS)

    def _print_tree(self, console: Console, every_node: bool) -> None:
        tree, simple = self.inspected.tree, simplify(self.inspected.tree)
        console.print(Text(f"\n{describe(self.inspected)}", "bold"))
        console.print(Text(f"h = {plain(self.inspection.formula(tree))}", "cyan"), soft_wrap=True)
        if not self.state:
            console.print(_outline(Diagram(tree, self.inspection.type_names, every_node).root))
        if len(simple) < len(tree):
            console.print(Text(f"\nSimplified: {len(simple)} nodes", "bold"))
            console.print(Text(f"h = {plain(self.inspection.formula(simple))}", "cyan"), soft_wrap=True)
        if trials := trials_of(self.inspection, self.inspected):
            console.print(Text("\n".join(["", *trials])), soft_wrap=True)

    def _print_longest_serving(self, console: Console) -> None:
        if longest := self.inspection.longest_serving():
            champion, moves = longest
            if champion.place != self.inspected.place:
                total, which = sum(period.moves for period in self.inspection.history), champion.place[1]
                console.print(Text(f"\nThe tree that chose the most moves, {moves} of {total}, is --champion {which}."))


def heading_of(inspection: Inspection) -> str:
    if run := inspection.run:
        info = run.info
        primitives = f", primitives {info.primitives.name}" if info.primitives else ""
        is_placed = any(each.learner_calls for each in run.episodes) and Budget.parse(info.budget).is_real_time
        learner = f", learner={placement_of(info.settings)}" if is_placed else ""
        seeds = f"seeds {info.seed} to {info.seed + info.episodes - 1}" if info.episodes > 1 else f"seed {info.seed}"
        return f"{info.game}: {player_words(info.agent, info.budget)}, {seeds}{primitives}{learner}"
    return inspection.source.name + (f", for {inspection.game_name}" if inspection.game_name else "")


def overall_report(inspection: Inspection, inspected: InspectedTree) -> Printout:
    lasting, longest = inspection.run and inspection.run.lasting, inspection.longest_serving()
    facts = {
        "lasting": lasting and lasting.model_dump(exclude={"format"}),
        "most_moves": longest and {"champion": longest[0].place[1], "moves": longest[1]},
    }
    return Printout(inspection, inspected, heading_of(inspection), overview(inspection, inspected), facts=facts)


def tick_report(inspection: Inspection, inspected: InspectedTree, review: EpisodeReview, tick: int) -> Printout:
    """Without the code of a user's template, it has the board, the tree and the move, but no values."""
    state, *later = review.replay.states[tick : tick + 2]
    taken = later[0].last_action if later else None
    decision = None if inspection.obstacle(inspected.tree) else review.decision(inspected.tree, tick)
    choice, is_in_force = review.choice(tick), inspected.place == review.in_force(tick).place
    is_recorded = choice is not None and is_in_force
    notes = _notes(choice) if choice else []
    listings = {}
    if decision and choice and is_in_force:
        listings = explanation(inspection, replace(decision, action_values=choice.values), taken)
        listings["actions"] = _as_chosen(listings["actions"], choice, taken)
    elif decision:
        listings = explanation(inspection, decision, taken)
        notes += [] if taken is None else [_OTHER_TREE if choice else _UNRECORDED]
    move = f"the agent chose {taken.name}" if taken is not None else review.replay.outcome
    return Printout(
        inspection,
        inspected,
        f"{review.replay.title}\ntick {tick}, score {state.score:g}: {move}",
        listings,
        state,
        {
            "episode": review.episode,
            "tick": tick,
            "score": state.score,
            "action": None if taken is None else taken.name,
            "value": decision.value if decision else None,
            "search": choice and choice.search,
            "plan": choice and [action.name for action in choice.plan],
            "plan_length": choice and choice.plan_length,
            "recorded": is_recorded,
        },
        tuple(notes),
    )


def _notes(choice: Choice) -> list[str]:
    if choice.plan_length < 2:
        return [choice.summary]
    letters, rest = "".join(action.letter for action in choice.plan), "..." * (choice.plan_length > len(choice.plan))
    return [choice.summary, f"Its plan, of {choice.plan_length} steps: {letters}{rest}"]


def _as_chosen(valued: Listing, choice: Choice, taken: Action | None) -> Listing:
    """With the death check's findings, and so with actions for which the search had no value."""
    rows = {Action[row["action"]]: row for row in valued.rows}
    for action in sorted({*choice.risks, *([] if taken is None else [taken])} - rows.keys()):
        rows[action] = {
            "action": action.name,
            "value": None,
            "behind_best": None,
            "taken": action == taken,
            "in_sight": None,
        }
    return Listing(
        "Each action, as the agent saw it then",
        [row | {"risk": choice.risks.get(action), "vetoed": action in choice.vetoed} for action, row in rows.items()],
    )


def _outline(box: Box) -> Outline:
    label = f"{box.edge_label} {box.label}".strip()
    if box.is_weight:
        box = box.children[0]
        label += f" {box.label}"
    outline = Outline(Text(label), guide_style="dim")
    outline.children = [_outline(child) for child in box.children]
    return outline


def _print_listing(console: Console, listing: Listing, most: int | None) -> None:
    cells = listing.cells(most)
    shown = f" ({len(cells)} of {len(listing.rows)}; --all shows all)" if len(cells) < len(listing.rows) else ""
    console.print(Text.assemble("\n", (listing.title, "bold"), shown))
    columns = listing.columns
    headings = [name.replace("_", " ") for name in columns]
    widths = [
        _LEAST_FORMULA_WIDTH if name in _FORMULAS else max(map(len, [*heading.split(), *column]))
        for name, heading, column in zip(columns, headings, zip(*cells, strict=True), strict=True)
    ]
    if sum(widths) + 2 * (len(widths) - 1) > console.width:  # A table would have to break its numbers.
        for row in cells:
            console.print(Text(", ".join(f"{name} {cell}" for name, cell in zip(headings, row, strict=True) if cell)))
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    room = console.width - sum(widths) - 2 * (len(widths) - 1) + _LEAST_FORMULA_WIDTH
    is_tight = not set(columns).isdisjoint(_FORMULAS) or sum(map(len, headings)) + sum(widths) > console.width
    for name, heading, width in zip(columns, headings, widths, strict=True):
        is_cut = name == "formula" and most is not None
        table.add_column(
            heading,
            justify="left" if listing.is_text(name) else "right",
            max_width=room if name in _FORMULAS else width if is_tight else None,
            no_wrap=is_cut,
            overflow="ellipsis" if is_cut else "fold",
        )
    for row in cells:
        table.add_row(*map(Text, row))
    console.print(table)
