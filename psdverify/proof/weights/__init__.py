"""Rules about C: the paper's conditions, and flat weights at every length."""
