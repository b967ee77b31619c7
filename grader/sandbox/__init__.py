"""Runs student code confined: arguments go in, and plain data comes out."""

from perceptutor.grader.sandbox.results import Limits, Outcome, Run, SandboxFault, Unconfined
from perceptutor.grader.sandbox.runner import Sandbox

__all__ = ["Limits", "Outcome", "Run", "Sandbox", "SandboxFault", "Unconfined"]
