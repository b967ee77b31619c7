"""On PYTHONPATH, takes away the guards named in WITHOUT, as an older machine would lack them."""

import os

from perceptutor.grader.runners.native import launch

without = os.environ["WITHOUT"].split()
settings, environment = launch.settings, launch.environment
launch.settings = lambda *given: settings(*given) | dict.fromkeys(without, "")
if "environment" in without:
    launch.environment = lambda: os.environ | environment()
