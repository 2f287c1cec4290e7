"""Lower a run's screening graph for a phone, and read and write the bundle that carries it."""
