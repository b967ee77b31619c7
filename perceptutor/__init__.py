"""Problem generator and autograder for a first neural-networks course."""
