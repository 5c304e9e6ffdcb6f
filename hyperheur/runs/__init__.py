"""Refereed games, and the run folders that they leave."""
