"""Fitting the network's weights on the training split."""
