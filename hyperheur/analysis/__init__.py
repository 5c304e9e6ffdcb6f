"""Statistics, standings, and the inspection of runs."""
