"""The two sources, recomputed: each claim, each erratum, and the counterexample."""
