"""A workbench for controllable summarization."""
