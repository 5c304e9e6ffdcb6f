"""What a search takes to value states by."""

from hyperheur.compiling.jit import Block, Entry
from hyperheur.model.observe import score_of
from hyperheur.model.records import EVALUATOR, EvaluatorRecord, View


class Evaluator:
    """A compiled function of (its record, a view). The record starts with the function's address."""

    def __init__(self, function: Entry, block: Block) -> None:
        self._block, self.address = block, block.address
        block.record["function"] = function.address


@Entry
def _score(evaluator: EvaluatorRecord, view: View) -> float:
    return score_of(view)


def score_evaluator() -> Evaluator:
    return Evaluator(_score, Block(EVALUATOR))
