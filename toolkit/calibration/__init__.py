"""Fitting probabilities and thresholds, on lesions that the network was not trained on."""
