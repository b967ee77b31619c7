"""Reads answers and code, runs code confined, marks and diagnoses. Results are data."""
