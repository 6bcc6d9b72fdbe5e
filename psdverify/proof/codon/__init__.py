"""Rules about the codon-improved kernel."""
