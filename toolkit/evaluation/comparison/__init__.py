"""Putting runs side by side, on the same lesions."""
