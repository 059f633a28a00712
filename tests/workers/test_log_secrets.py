import json
import logging

from workers.base.settings import Settings
from workers.monitoring.logs import configure_logs


def test_a_line_that_quotes_a_secret_is_logged_without_it(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    hook = {"name": "a", "description": "", "url": "https://example.com", "secret": "bWFkZXVw"}
    configure_logs("WARNING", Settings(discord_token="plainwords", clarify_webhooks=[hook]))
    for ours in ("bot", "workers"):
        logging.getLogger(ours).setLevel(logging.NOTSET)
    logging.getLogger("library").warning(
        "refused %s", "plainwords", extra={"reason": ["redis://:hunter22@db", "bWFkZXVw"]}
    )
    line = json.loads(capsys.readouterr().err)
    assert line["event"] == "refused [redacted]"
    assert line["reason"] == "['redis://:[redacted]@db', '[redacted]']"
