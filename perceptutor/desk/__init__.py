"""The instructor's desk, and the packets in which assistants get its marking screen."""
