"""Plans, and playing them on this machine or on a cluster."""
