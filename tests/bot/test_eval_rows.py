import pytest

from bot.eval.gate import balanced_sample
from bot.eval.rows import FILE_MIB, Detail, GateRow, InterviewRow, Sampling, read_rows
from core.base.limits import InputError

GOOD = '{"request": "Add a café menu", "needs_question": true}'


@pytest.fixture
def read(tmp_path):
    def read(text, kind=GateRow, encoding="utf-8"):
        file = tmp_path / "rows.jsonl"
        file.write_bytes(text.encode(encoding))
        return read_rows(file, kind)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(read, encoding):
    rows = read(f"{GOOD}\r\n \r\n{GOOD}\r\n\r\n", encoding=encoding)
    assert [row.id for row in rows] == ["line 1", "line 3"]
    assert rows[0].request == "Add a café menu"


def test_joined_files_and_old_line_ends(read):
    assert len(read(f"{GOOD}\r\ufeff{GOOD}\r")) == 2


def test_a_legacy_code_page_is_refused_and_not_garbled(read):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(GOOD, encoding="cp1252")


def test_labels_as_people_write_them(read):
    labels = ["true", '"true"', '" TRUE "', "1", '"1"', "false", '"False"', "0"]
    rows = read("\n".join(GOOD.replace("true", label) for label in labels))
    assert [row.needs_question for row in rows] == [True] * 5 + [False] * 3


def test_a_line_separator_in_a_request_does_not_end_its_row(read):
    assert len(read(GOOD.replace("café", "a\u2028b"))) == 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (GOOD[:-1], "one whole JSON object"),
        (f"[{GOOD}]", "one whole JSON object"),
        ('{"request": "x"}', "`needs_question` is missing"),
        (GOOD.replace("true", '"maybe"'), "`needs_question`"),
        (GOOD.replace("Add a café menu", " "), "`request`"),
        pytest.param(GOOD.replace("café", "x" * 40_000), "at most 40000", id="long"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read, bad, cause):
    with pytest.raises(InputError, match=f"rows.jsonl, line 3: .*{cause}"):
        read(f"{GOOD}\n\n{bad}")


def test_empty_and_oversized_files_are_refused(read):
    with pytest.raises(InputError, match="empty"):
        read("\n\n")
    with pytest.raises(InputError, match="too large"):
        read(" " * (FILE_MIB * 2**20 + 1))


def test_details_in_either_form(read):
    rows = read(
        '{"id": 7, "request": "x", "details": [{"description": "Size", "importance": "3"}]}\n'
        '{"request": "y", "details": null, "asked_about": ["which events"]}\n'
        '{"request": "z", "details": []}',
        InterviewRow,
    )
    assert rows[0].id == "7"
    assert [row.details for row in rows] == [
        (Detail(description="Size", importance=3),),
        (Detail(description="which events"),),
        (),
    ]


def test_the_truth_is_the_value_or_a_seeded_option():
    detail = Detail(description="Size", options=("S", "M", "L"))
    assert {detail.truth(seed) for seed in range(30)} == {"S", "M", "L"}
    assert detail.but(value="XL").truth(0) == "XL"


def test_samples_are_balanced_seeded_and_continued_by_the_offset():
    rows = [GateRow(request=f"r{n}", needs_question=n < 10) for n in range(40)]
    first = balanced_sample(rows, Sampling(seed=1, limit=10))
    second = balanced_sample(rows, Sampling(seed=1, offset=10, limit=10))
    assert [sum(row.needs_question for row in part) for part in (first, second)] == [5, 5]
    assert first + second == balanced_sample(rows[::-1], Sampling(seed=1, limit=20))
    assert first != balanced_sample(rows, Sampling(seed=2, limit=10))
    assert set(balanced_sample(rows, Sampling())) == set(rows)
    with pytest.raises(InputError, match="skips all 40"):
        balanced_sample(rows, Sampling(offset=40))
