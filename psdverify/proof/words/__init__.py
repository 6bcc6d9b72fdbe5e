"""Rules about kernels of mismatches and ignored letters. docs/math/words.md has the proofs."""
