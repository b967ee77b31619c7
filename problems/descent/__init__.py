"""Gradients, and descent along them."""
