"""A tree or a figure, in the format that a file's suffix names. Matplotlib is slow to load, so it loads late."""

from hyperheur.analysis.decisions import EpisodeReview
from hyperheur.analysis.inspection import NO_CATEGORY, InspectedTree, Inspection
from hyperheur.errors import HyperheurError
from hyperheur.runs.records import FORMAT, PopulationRecord, TreeRecord
from hyperheur.trees.gp_types import SPRITE_TYPE
from hyperheur.views.exports import tree_markup
from hyperheur.views.pictures.diagram import Diagram
lazy from hyperheur.views.pictures.figures import heat_figure, learning_figure, tree_figure
lazy from hyperheur.views.pictures.rendering import rendered

FIGURE_SUFFIXES = (".svg", ".png", ".pdf")
TREE_SUFFIXES = (".txt", ".json", ".dot", ".tex", *FIGURE_SUFFIXES)


def export_tree(inspection: Inspection, inspected: InspectedTree, suffix: str, every_node: bool = False) -> str | bytes:
    """`play --heuristic` loads the .txt and the .json again."""
    diagram = Diagram(inspected.tree, inspection.type_names, every_node)
    match suffix.lower():
        case ".txt":
            return inspection.formula(inspected.tree) + "\n"
        case ".json":
            return _population_of_one(inspection, inspected).model_dump_json(indent=1) + "\n"
        case ".dot":
            return tree_markup.dot(diagram)
        case ".svg":
            return tree_markup.svg(diagram)
        case ".tex":
            return tree_markup.latex(inspected.tree, inspection.type_names, diagram)

    return rendered(tree_figure(diagram), suffix)


def export_curves(inspection: Inspection, suffix: str) -> bytes:
    if not inspection.generations:
        raise HyperheurError(f"{inspection.source}: it has no generations to draw curves of")

    return rendered(learning_figure(inspection), suffix)


def export_heat_map(review: EpisodeReview, inspected: InspectedTree, tick: int | None, suffix: str) -> bytes:
    """Without a tick, at the first one that the tree was in force for, or else at the start."""

    states = review.replay.states
    if tick is None:
        tick = next((each for each in range(len(states)) if review.in_force(each).place == inspected.place), 0)
    values = review.heat_map(inspected.tree, tick)
    return rendered(heat_figure(states[tick], review.cells, values), suffix)


def _population_of_one(inspection: Inspection, inspected: InspectedTree) -> PopulationRecord:
    tree, types = inspected.tree, [kind for kind in inspection.types if kind.category != NO_CATEGORY]
    if not types and any(node.ret is SPRITE_TYPE for node in tree):
        raise HyperheurError(f"{inspection.source}: a JSON export stores each sprite's category, so it needs --game")
    record = TreeRecord(
        formula=inspection.formula(tree), size=len(tree), fitness=inspected.fitness, rounds=inspected.rounds
    )
    return PopulationRecord(
        format=FORMAT, game=inspection.game_name, generation=inspected.generation, types=types, trees=[record]
    )
