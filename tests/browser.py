"""Checks on a page that is open in the `page` fixture."""

from axe_playwright_python.sync_playwright import Axe


def serious_violations(page):
    """What axe rates as serious or critical, one line for each rule that is broken."""
    found = Axe().run(page).response["violations"]
    return [
        f"{violation['id']}: {violation['help']}: {violation['nodes'][0]['html'][:200]}"
        for violation in found
        if violation["impact"] in ("serious", "critical")
    ]
