"""GP away from live play, to compare primitive sets."""
