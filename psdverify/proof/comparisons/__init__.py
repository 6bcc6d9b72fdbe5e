"""Rules about polynomials in comparisons of letters. docs/math/comparisons.md proves them."""
