"""LMS, least squares and MADALINE."""
