"""On PYTHONPATH, takes away the guards named in WITHOUT, as an older machine would lack them."""

import os

from perceptutor.grader.runners import native, template

without = os.environ["WITHOUT"].split()
settings, environment = native.settings, template.environment
native.settings = lambda *given: settings(*given) | dict.fromkeys(without, "")
if "environment" in without:
    template.environment = lambda: os.environ | environment()
if "permissions" in without:
    from perceptutor.grader.runners.wasm import runtime

    command = runtime.command
    runtime.command = lambda *given: ["-A" if "--allow" in w else w for w in command(*given)]
