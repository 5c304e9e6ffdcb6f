"""All that an agent may know: the forward model, observations, state keys, the level graph and contact statistics."""
