import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base.slugs import slugify_topic


@pytest.mark.parametrize(
    ("topic", "slug"),
    [
        ("Add presence cursors to the canvas", "add-presence-cursors"),
        ("add notifications for failed payments", "add-notifications-for-failed-payments"),
        ("Could you please fix the user's login on iOS?", "fix-users-login"),
        ("We need to export reports as PDF", "export-reports-as-pdf"),
        ("Réparer l’été", "reparer-lete"),
        ("请帮我添加一个通知", "tian-jia-tong-zhi"),
        ("Добавить поиск", "dobavit-poisk"),
        ("fix https://example.com/a/b crash", "fix-crash"),
        ("the", "the"),
        ("internationalise administration dashboards quickly", "internationalise-administration"),
        ("x" * 90, "x" * 40),
    ],
)
def test_slug(topic, slug):
    assert slugify_topic(topic) == slug


def test_topics_with_no_spelling_still_differ():
    assert slugify_topic("🎉") != slugify_topic("🚀")


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_every_topic_has_a_well_formed_slug(topic):
    slug = slugify_topic(topic)
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", slug)
    assert len(slug) <= 40


def test_a_slug_ends_with_its_sentence():
    assert slugify_topic("Hi! Speed up checkout. Customers complain.") == "speed-up-checkout"
