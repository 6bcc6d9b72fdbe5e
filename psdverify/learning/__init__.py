"""Position and shift weights that are learned from labels, and proved PSD."""
