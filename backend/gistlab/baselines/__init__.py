"""The systems that others are compared with: lead, LexRank, TextRank, MMR and any seq2seq checkpoint."""
