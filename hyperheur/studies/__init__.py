"""Plans, workers, clusters and stored results, for `experiment` and `evolve` alike."""
