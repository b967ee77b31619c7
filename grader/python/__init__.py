"""What runs beside a student's code, under any runner.

There it is imported as `python`, with the rest of Perceptutor out of reach, so its imports are
relative.
"""
