"""The screening graph, which every platform runs, and the result it gives."""
