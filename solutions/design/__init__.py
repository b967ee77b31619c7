"""Separating points exactly."""
