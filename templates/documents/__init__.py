"""A sheet or a solution, typeset as PDF and as HTML."""
