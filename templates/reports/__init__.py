"""What is said about marked work."""
