"""The exact and bounded mathematics that the rules about formulas share."""
