"""Kinds whose content the instructor writes."""
