"""Learning without an error: Hebb's rule, Hopfield's memory and competition."""
