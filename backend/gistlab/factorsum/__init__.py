"""FactorSum (Fonseca, Ziser and Cohen, 2022): views, guidance, energy and the combiner."""
