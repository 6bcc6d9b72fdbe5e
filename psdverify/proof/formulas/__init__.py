"""Rules about formulas. They trust Arb's balls, FLINT's polynomials and the folder ``tools``."""
