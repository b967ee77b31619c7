"""Finds the answers and the code in a student's files. Nothing here marks them."""
