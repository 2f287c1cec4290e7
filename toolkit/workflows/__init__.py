"""Each command as a typed Python function."""
