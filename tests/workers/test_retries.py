import pytest

from workers.base.retries import retried, retry_after


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("0.5", 0.5), ("Mon, 01 Jan 2001 00:00:00 GMT", 0), ("nan", None), ("1.x", None)],
)
def test_the_header_is_read_in_any_spelling(value, seconds):
    assert retry_after({"Retry-After": value}) == retry_after({"retry-after": value}) == seconds
    assert retry_after({}) is None


@pytest.mark.parametrize(
    ("error", "wait", "calls"), [(KeyError, 0, 3), (KeyError, None, 1), (OSError, 0, 1)]
)
def test_only_the_named_error_is_tried_again_and_the_last_is_raised(error, wait, calls):
    made = []

    def call():
        made.append(error())
        raise made[-1]

    with pytest.raises(error) as caught:
        retried(call, KeyError, lambda _error, _n: wait, attempts=3)
    assert made[calls - 1 :] == [caught.value]
