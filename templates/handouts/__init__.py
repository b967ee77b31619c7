"""What a student is given to fill in."""
