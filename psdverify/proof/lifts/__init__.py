"""Rules about lifts: Lemma 1, and its converse for each kind of part."""
