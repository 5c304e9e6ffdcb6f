"""Evolution on DEAP toolboxes, and the learner that runs it beside a game."""
