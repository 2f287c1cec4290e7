"""Latency and memory of a bundle, stage by stage and beside the alternatives."""
