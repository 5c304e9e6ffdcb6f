"""What an agent may observe, and the trees that turn observations into a value."""
