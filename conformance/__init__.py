"""Prove that a bundle gives the desktop's answers on each runtime, and measure how fast."""
