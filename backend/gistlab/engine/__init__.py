"""Loads seq2seq models and runs them. Knows nothing of budgets or guidance."""
