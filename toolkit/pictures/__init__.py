"""From a file to the canvas: the only steps outside the screening graph."""
