"""Several documents, one of them main: the 3M model, and Blend, which joins it to FactorSum's combiner."""
