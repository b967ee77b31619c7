"""Exact solvers that return their steps, the parts of a learning rule, and the textbooks."""
