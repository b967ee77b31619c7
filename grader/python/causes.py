"""Finds code outside a function that may be why the function fails."""

import builtins
from collections.abc import Sequence

from .explain import syntax_fault
from .loader import Loader
from .starters import has_work
from .statements import Statement, needs


def look_for_causes(loader: Loader, function: str) -> None:
    if function not in loader.as_defined:
        return
    statements = loader.statements[loader.home_of(function)]
    versions = [s for s in statements if s.name == function and s.code]
    definition = versions[-1]
    if loader.job["cases"] and sum(has_work(s, loader.job["given_lines"]) for s in versions) > 1:
        last = f"line {definition.line} of {loader.labels[definition.source]}"
        loader.journal.write("note", f"{function} is defined again on {last}, and that counts.")
    later = statements[statements.index(definition) + 1 :]
    if later and later[0].error and later[0].is_stray and later[0].source == definition.source:
        fault = syntax_fault(later[0].error, later[0].line, loader.labels[later[0].source])
        stray = f"Line {later[0].line} is not indented, so your {function} ends there."
        loader.journal.write("broken", f"{stray} {fault.message}")
    _look_for_rebinding(loader, definition, later)


def _look_for_rebinding(loader: Loader, definition: Statement, later: Sequence[Statement]) -> None:
    """Reports each name that it uses and that a later line changes. Undoes that if asked to."""
    function, path = definition.name, loader.home_of(definition.name)
    namespace, earlier = vars(loader.modules[path]), loader.as_defined[function]
    culprits = {name: statement for statement in later for name in statement.binds}
    culprits = {n: s for n, s in culprits.items() if n not in loader.job["functions"]}
    for name in sorted(culprits and needs(definition, loader.statements[path]) & culprits.keys()):
        was = earlier.get(name, vars(builtins).get(name, namespace.get(name)))
        if namespace.get(name) is not was:
            place = f"Line {culprits[name].line} of {loader.labels[culprits[name].source]}"
            loader.journal.write("rebound", f"{place} changes {name}, which your {function} uses.")
            if loader.job["rewind"]:
                namespace[name] = was
