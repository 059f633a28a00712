import csv
import io
import json
from typing import get_args

import jsonschema
import pytest

from core.artifacts.exports import FORMATS, artifact_schema, export, read_artifact
from core.artifacts.labels import rule_label, topic_label
from core.base.limits import InputError
from core.state.artifact import Artifact, Rule, Topic
from tests.core.artifacts.samples import BARE, FULL, saying
from tests.core.artifacts.test_markdown import read

QUICK = Artifact.model_validate(BARE | {"data": BARE["data"] | {"decisions": []}})


def headings(text):
    return [line[3:] for line in text.splitlines() if line.startswith("## ")]


def rows(artifact):
    return list(csv.DictReader(io.StringIO(export(artifact, "csv"), newline="")))


def test_the_brief_says_who_decided_what_and_who_disagreed():
    assert """
### D-001 Channel: Email

- Asked: How should customers hear of a failed payment?
- Why: Every customer has an address.
- Rejected: SMS (fast, but costs per message)
- [Decided by Ana (majority vote)](https://example.com/thread/1)
- For: Ana, Cy
- Dissent: Bo wanted SMS: “mail goes unread”
- Supersedes s0/D-002
- Before it was changed: Push (Di)

### D-002 Retries: Three

- **Only the model's recommendation; nobody confirmed it**
""" in export(FULL, "markdown")


@pytest.mark.parametrize(
    "line",
    [
        "Decider: Ana · 2026-03-04 · version 2",
        "> The input was too long to read whole, so this rests on a summary of it.",
        "Subscriptions lapse unnoticed.",
        "- **No longer in force: superseded by s9/D-001**",
        "- Stack: Django 5 (detected)",
        "- Stripe reports failures.",
        "- Who writes the copy?",
        "- Mailer: SES (s0/D-001)",
        "- Not discussed: failure cases",
        "- Only in part: quality attributes",
        "- Ana took over from Di, who was absent (2026-03-03)",
        "- Estimated scope: medium (files: 6, stories: 2)",
    ],
)
def test_the_brief_holds_the_rest_of_the_record(line):
    assert line in export(FULL, "markdown").splitlines()


def test_the_brief_leaves_out_empty_parts():
    assert headings(export(QUICK, "markdown")) == ["Scope"]


def test_madr_has_its_front_matter_and_sections():
    text = export(FULL, "madr")
    assert text.startswith(
        '---\nstatus: "accepted"\ndate: 2026-03-04\n'
        'decision-makers: ["Ana"]\nconsulted: ["Bo", "Cy"]\n---\n'
    )
    assert headings(text) == [
        "Context and Problem Statement",
        "Decision Drivers",
        "Considered Options",
        "Decision Outcome",
        "Pros and Cons of the Options",
        "More Information",
    ]
    assert 'Chosen option: "Email", because Every customer has an address.' in text


def test_madr_is_accepted_only_while_a_persons_decision_stands():
    assert 'status: "proposed"' in export(Artifact.model_validate(BARE), "madr")
    replaced = FULL.but(data=FULL.data.but(decisions=FULL.data.decisions[-1:]))
    assert 'status: "superseded by s9/D-001"' in export(replaced, "madr")


def test_spec_kit_numbers_what_is_in_force_and_marks_what_is_not_confirmed():
    lines = export(FULL, "spec-kit").splitlines()
    assert [line for line in lines if line.startswith(("- **FR", "- **SC"))] == [
        "- **FR-001**: Channel: Email (D-001)",
        "- **FR-002**: Retries: Three (D-002) "
        "[NEEDS CLARIFICATION: Only the model's recommendation; nobody confirmed it]",
        "- **FR-003**: No card numbers in mail",
        "- **SC-001**: Mail is sent within a minute.",
        "- **SC-002**: Target: Churn halves (D-004)",
    ]
    assert "- Audience: Account owners (D-003)" in lines
    assert "- [NEEDS CLARIFICATION: Who writes the copy?]" in lines
    assert "- Q: Audience → A: Account owners — Decided by Ana (decider's choice)" in lines


def test_spec_kit_invents_nothing():
    text = export(QUICK, "spec-kit")
    assert text.count("[NEEDS CLARIFICATION: no ") == 3
    assert not any(mark in text for mark in ("FR-", "SC-", "User Story"))


@pytest.mark.parametrize("name", ["markdown", "madr", "spec-kit"])
@pytest.mark.parametrize(
    "text", ["a\n---\nstatus: x\n# b\n```", '<b>"x"</b> [a](http://b) *c* | `d`', "1. a\\", "a]"]
)
def test_peoples_text_never_changes_a_documents_structure(name, text):
    def structure(artifact):
        document = export(artifact, name)
        if name == "madr":
            front, document = document.split("\n---\n")
            assert json.loads(front.splitlines()[3].partition(": ")[2])
            assert len(front.splitlines()) == 5
        return read(document)[0]

    assert structure(saying(text)) == structure(saying("word"))


def test_only_web_addresses_become_links():
    def brief(link):
        decisions = (FULL.data.decisions[0].but(link=link),)
        return export(FULL.but(data=FULL.data.but(decisions=decisions)), "markdown")

    assert "javascript" not in brief("javascript:alert(1)")
    assert "(https://example.com/a%29%20b)" in brief("https://example.com/a) b")


def test_csv_has_one_decision_a_row():
    first, second, *rest = rows(FULL)
    assert (first["choice"], first["dissent"]) == ("Email", "Bo: SMS (mail goes unread)")
    assert (second["source"], second["rule"], len(rest)) == ("gemini", "recommendation", 3)
    assert rows(saying('a, "b"\nc'))[0]["choice"] == 'a, "b"\nc'


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\n=1", "＝1"])
def test_csv_cells_never_run_as_formulas(text):
    row = rows(saying(text))[0]
    assert all(row[name].startswith("'") for name in ("area", "choice", "votes", "rejected"))


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(InputError, match="markdown, madr, spec-kit, csv"):
        export(FULL, "pdf")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_bare_artifact_is_read_as_people_save_it(encoding):
    text = json.dumps(BARE, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    artifact = read_artifact("a.json", text.encode(encoding))
    assert artifact == Artifact.model_validate(BARE)
    assert all("CSV" in export(artifact, name) for name in FORMATS)


@pytest.mark.parametrize("text", ["导出每周的报表", "🎉 «é» ñ", "€5", "<|>~`^" * 50])
def test_what_is_written_reads_back_the_same(text):
    assert read_artifact("a.json", saying(text).to_json().encode()) == saying(text)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not valid JSON"),
        (b"# The brief", "not valid JSON"),
        (b'{"slug": "a",\n', "line 2"),
        (b"[" * 5000, "not valid JSON"),
        ('{"slug": "café"}'.encode("cp1252"), "Save it as UTF-8"),
        (b"[]", "At top level"),
        (json.dumps(BARE | {"skill": "research"}).encode(), "At skill"),
        (b'{"data": {"format_version": 2}}', "Upgrade"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_with_the_cause(data, cause):
    with pytest.raises(InputError, match=rf"^a\.json .*{cause}"):
        read_artifact("a.json", data)


def test_the_schema_fits_artifacts_and_nothing_less():
    validator = jsonschema.Draft202012Validator(artifact_schema())
    validator.check_schema(validator.schema)
    assert validator.is_valid(BARE)
    assert validator.is_valid(json.loads(FULL.to_json()))
    assert not validator.is_valid(BARE | {"data": {}})


@pytest.mark.parametrize(("label", "values"), [(topic_label, Topic), (rule_label, Rule)])
def test_every_fixed_value_has_its_own_label(label, values):
    assert len(set(map(label, get_args(values)))) == len(get_args(values))
