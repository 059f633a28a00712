"""`clarify` with short leases, so that the test suite need not sit out the real ones."""

import runpy

LEASE_SECONDS, BEAT_SECONDS, CHECK_SECONDS = 4, 0.5, 1

if __name__ == "__main__":
    from workers.store import leases

    # First, since other modules copy it as they are imported.
    leases.LEASE_SECONDS = LEASE_SECONDS
    from workers import inbox
    from workers.jobs import upkeep

    upkeep.BEAT_SECONDS = BEAT_SECONDS
    upkeep.LOOK_AHEAD = inbox.CHECK_SECONDS = CHECK_SECONDS
    runpy.run_module("bot", run_name="__main__")
