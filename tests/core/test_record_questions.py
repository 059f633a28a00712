import pytest

from core.channels.answers import search_card
from core.channels.memory import Logged
from core.channels.questions import kind_of

KINDS = {
    "record": [
        "Why didn’t we go with a separate queue?",
        "why did we choose postgres",
        "What was decided about the DLQ?",
        "hey, remind me why we picked Stripe",
        "Did we agree that guests can export?",
        "What did we decide should happen to refunds?",
        "Who objected to the daily digest?",
        "Have we settled on a retry limit?",
        "Is there a decision on SSO?",
        "why was Kafka rejected?",
        "Why aren’t we using Kafka?",
        "我们当时为什么没用独立队列？",
    ],
    "either": [
        "Why not bcrypt?",
        "If a card bounces, when do we lock them out?",
        "Can guests export?",
        "How do we handle big exports?",
        "How long do we keep logs?",
        "why is checkout slow",
        "日志保留多久？",
    ],
    "request": [
        "add dark mode?",
        "How do we make checkout faster?",
        "Checkout is slow. Can we fix it?",
        "Can we make checkout faster?",
        "Should we go with Kafka?",
        "How do we decide which orders were rejected?",
        "What should happen when a payment was rejected?",
        "what if we picked the cheapest carrier?",
        "Why don't we add a queue?",
        "when a payment was rejected, send an email",
        "have admins pick a plan",
        "Why did we drop CSV? Bring it back.",
        "能不能加一个深色模式？",
        "让用户选择的主题保存在哪里都行",
    ],
}


@pytest.mark.parametrize(("text", "kind"), [(t, kind) for kind in KINDS for t in KINDS[kind]])
def test_a_question_about_the_past_is_told_from_a_request(text, kind):
    assert kind_of(text) == kind


@pytest.mark.parametrize(
    ("by", "shown"), [("people", "Cheap"), ("model", "Cheap (the model's reason)"), ("nobody", "")]
)
def test_a_reason_is_shown_as_whose_it_is(by, shown):
    entry = Logged(name="s/D-001", request="r", area="A", choice="B", reasoning="Cheap")
    lines = search_card("b", [entry.but(reasoning_by=by)]).text.splitlines()
    assert "".join(lines[2:-1]) == shown
