"""Ranking and comparing the agents of an experiment."""
