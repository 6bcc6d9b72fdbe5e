"""The slides' criteria for a kernel on a labelled sample."""
