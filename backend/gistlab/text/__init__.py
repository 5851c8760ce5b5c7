"""Files to documents, documents to sentences and words, and datasets. Knows nothing of summaries."""
