"""Fits the small models that ship in the package."""
