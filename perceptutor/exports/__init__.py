"""What `perceptutor export` writes: grades, sheets for a whole class, and an autograder."""
