"""Endless problems and two playgrounds, in a browser on the student's own computer."""

from perceptutor.practice.server import create_app, serve

__all__ = ["create_app", "serve"]
