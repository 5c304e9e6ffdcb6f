"""pyoperon's side of cached_speed.py: prints the seconds that it takes to score the sums in a task file."""

import json
import sys
import time
from collections.abc import Callable

import numpy as np

SECONDS = 0.2


def seconds_for(work: Callable[[], object]) -> float:
    work()
    began, repeats = time.process_time(), 0
    while (spent := time.process_time() - began) < SECONDS:
        work()
        repeats += 1
    return spent / repeats


def main() -> None:
    import pyoperon  # cached_speed.py imports this file where there is none.

    task = np.load(sys.argv[1])
    columns = np.asfortranarray(task["columns"].T)  # The dataset only borrows it.
    dataset = pyoperon.Dataset(columns)
    hashes = {variable.Index: variable.Hash for variable in dataset.Variables}
    trees = []
    for terms in json.loads(str(task["sums"])):
        # Its fastest form: each variable carries its weight, and one node adds them all.
        nodes = [pyoperon.Node.Variable(weight) for weight, _ in terms]
        for node, (_, place) in zip(nodes, terms, strict=True):
            node.HashValue = hashes[place]
        add = pyoperon.Node.Add()
        add.Arity = len(terms)
        trees.append(pyoperon.Tree(nodes + [add] * (len(terms) > 1)).UpdateNodes())
    rows, table = pyoperon.Range(0, dataset.Rows), pyoperon.DispatchTable()

    def score() -> list[np.ndarray]:
        return [pyoperon.Evaluate(table, tree, dataset, rows) for tree in trees]

    np.testing.assert_allclose(score(), task["expected"], rtol=1e-3, atol=1e-2)
    print(seconds_for(score))


if __name__ == "__main__":
    main()
