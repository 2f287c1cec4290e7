"""Judging a run on lesions that nothing was fitted on."""
