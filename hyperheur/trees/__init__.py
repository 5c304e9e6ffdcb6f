"""Heuristics as typed trees: their members, primitive sets, text, simplifying and programs."""
