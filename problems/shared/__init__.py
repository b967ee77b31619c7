"""What the kinds of several topics have in common."""
