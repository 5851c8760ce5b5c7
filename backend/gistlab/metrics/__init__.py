"""How good a summary is: ROUGE, and whether the source supports it."""
