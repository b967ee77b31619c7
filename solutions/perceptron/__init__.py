"""The convergence theorem."""
