"""Train, calibrate and evaluate a screening model for dermoscopy images."""
