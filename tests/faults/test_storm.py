"""Short runs of what `make faults` runs at length."""

from tests.faults import hasty
from tests.faults.drill import kill_a_busy_worker
from tests.faults.storm import BLOWS, EMBEDDED_BLOWS, MODEL_FAULTS, Weather, storm
from tests.faults.venues import FAULTS


def test_every_fault_leaves_every_invariant_standing(tmp_path):
    report = storm(tmp_path, Weather(sessions=6, seed=7, module=hasty.__name__))
    assert report.breaches == []
    assert (report.counts["finished"], report.counts["deleted threads"]) == (4, 2)
    suffered = {
        *BLOWS,
        *(f"{platform}: {fault}" for platform in ("Slack", "Discord") for fault in FAULTS),
        *(f"model: {fault}" for fault in MODEL_FAULTS),
        "duplicated events",
        "reordered events",
    }
    assert suffered <= set(+report.counts)


def test_the_embedded_store_and_socket_mode_lose_nothing_to_a_kill(tmp_path):
    weather = Weather(
        4, seed=7, spoilt_share=0, embedded=True, socket_mode=True, module=hasty.__name__
    )
    report = storm(tmp_path, weather)
    assert report.breaches == []
    assert report.counts["finished"] == 4
    assert set(EMBEDDED_BLOWS) <= set(+report.counts)


def test_a_slow_call_is_repeated_only_once_its_worker_is_dead(tmp_path):
    drill = kill_a_busy_worker(
        tmp_path, hasty.LEASE_SECONDS + hasty.CHECK_SECONDS + 1, hasty.__name__
    )
    assert drill.calls_while_alive == 1
    assert sum("Who gets" in message for message in drill.messages) == 1
    assert len(set(drill.messages)) == len(drill.messages) >= 3
