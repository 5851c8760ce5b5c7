"""Fits the small models that ship in the package, and their larger kin for those with the hardware."""
