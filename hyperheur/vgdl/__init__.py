"""The Video Game Description Language: what may be declared, and text turned into checked descriptions."""
