"""A deep interview on every adapter."""


def test_an_interview_ends_in_a_spec(chat):
    chat.start("--deep --threshold 0.4 a habit tracker for teams")
    assert "First, the main parts" in chat.text
    chat.say("defer 2")
    chat.say("accept")
    chat.click("1b")
    assert "Interview progress" in chat.text
    assert "Continue, or go on?" in chat.text
    chat.click("go on")
    for reply in ("2a", "3: by carrier pigeon", "go on"):
        chat.say(reply)

    interview = chat.artifact["data"]["interview"]
    assert (interview["status"], interview["rounds"][0]["ambiguity"]) == ("PASSED", 0.378)
    (spec,) = (text for text in chat.files().values() if "## Ontology Convergence" in text)
    assert "Updates: by carrier pigeon" in spec
