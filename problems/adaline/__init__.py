"""Linear neurons, and the LMS rule."""
