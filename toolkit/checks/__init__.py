"""Fitting the heads that judge the picture: its checks, its novelty and its lesion mask."""
