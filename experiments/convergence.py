"""The dissertation's test of the algorithm: with fitness = genes that match a hidden plan, is that plan found?

python experiments/convergence.py --runs 10000
"""

import argparse
import random
from statistics import median

from hyperheur.agents.rhea import RHEASettings
from hyperheur.own_random import drawing_from

GENERATIONS = 500


def generations_needed(seed: int) -> int | None:
    """None if the hidden plan is not found."""
    breeder = RHEASettings.checked({}, "rhea").breeder()
    breeder.actions = range(6)
    with drawing_from(random.Random(seed)):
        hidden, population = breeder.random_plan(), [breeder.random_plan() for _ in range(10)]
        for generation in range(GENERATIONS + 1):
            if hidden in population:
                return generation
            for plan in population:
                plan.fitness.values = (sum(map(int.__eq__, plan, hidden, strict=True)),)
            population = breeder.breed(population)
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=10_000)
    runs = parser.parse_args().runs
    found = [needed for needed in map(generations_needed, range(runs)) if needed is not None]
    print(f"found in {len(found)} of {runs} runs; generations: median {median(found)}, most {max(found)}")
