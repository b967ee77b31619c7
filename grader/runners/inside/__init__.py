"""The code that runs in the template and its children.

There it is imported as `inside`, with the rest of Perceptutor out of reach, so its imports are
relative.
"""
