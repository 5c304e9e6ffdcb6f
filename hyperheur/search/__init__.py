"""Searches through a forward model. Each owns its scratch states, and takes its evaluator as an argument."""
