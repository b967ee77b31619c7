"""Turns data into PDF, HTML, SVG and starter files."""
