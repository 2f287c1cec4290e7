"""Predictions beside the truth, the figures that are measured on them, and their schema."""
