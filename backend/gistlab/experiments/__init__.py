"""Runs systems over datasets at many budgets, keeps the results, and turns them into curves and tables."""
