"""Loads seq2seq models and runs them. Knows nothing of budgets or guidance."""

import os

# Read by torch as it starts. Huge pages spare a tenth of a view's time in page faults, on Linux.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
