"""One compiled, table-driven tick for all games, behind `Game` and `State`."""
