"""The searches by which gp-search plays."""
