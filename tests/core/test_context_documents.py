import io
import json
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from core import limits
from core.context.documents import read_document, read_text
from core.context.material import Citation, Claim, Finding, Research, ResearchConflict
from core.context.research import read_research
from core.limits import InputError

SPEC = "# Café menu\n\nPrices are in € and “rounded” up.\n"


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def pdf(*pages, password=None):
    """Each page is a list of (font size, text)."""
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for lines in pages:
        page = writer.add_blank_page(600, 800)
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        drawing = ContentStream(None, writer)
        drawing.set_data(
            "\n".join(
                f"BT /F1 {size} Tf 50 {700 - 40 * row} Td ({text}) Tj ET"
                for row, (size, text) in enumerate(lines)
            ).encode()
        )
        page.replace_contents(drawing)
    if password is not None:
        writer.encrypt(password, "owner")
    return saved(writer.write)


def zipped(content):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("word/document.xml", content)

    return saved(write)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, newline):
    document = read_document("SPEC.MD", SPEC.replace("\n", newline).encode(encoding))
    assert (document.title, document.text) == ("Café menu", SPEC.strip())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It costs €5", "utf-8"),
        ("Ship it 🚀", "utf-8"),
        ("plain words " * 20_000 + "and at last a €", "utf-8"),
        ("Покупатель получает письмо, если платёж не прошёл.", "cp1251"),
        ("支払いに失敗したら、利用者にメールで知らせます。", "cp932"),
        ("결제가 실패하면 사용자에게 메일을 보냅니다.", "cp949"),
    ],
    ids=lambda value: value[:9],
)
def test_text_in_other_encodings(text, encoding):
    assert read_text("a.txt", text.encode(encoding)) == text


def test_chinese_from_windows():
    text = "支付失败时，给用户发送通知。每天最多发送三次。"
    assert read_text("需求.txt", text.encode("gb18030")) == text


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Intro\n\n## **Export** ##\n", "Export"),
        ("======\nExport\n======\n\nBody", "Export"),
        ("---\nowner: ada\n---\n```\n# comment\n```\n# Port to C#", "Port to C#"),
        ("#导出报表", "导出报表"),
        ("No heading, and #1 is not one", "q3 plan"),
    ],
)
def test_title(text, title):
    assert read_document("q3 plan.rst", text.encode()).title == title


def test_word_keeps_its_order_tables_and_tracked_insertions():
    word = docx.Document()
    word.add_heading("Refunds")
    table = word.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Limits"
    table.cell(1, 0).text, table.cell(1, 1).text = "Card", "30 days"
    paragraph = word.add_paragraph("Refund ", style="List Bullet")._p
    for change in (
        "<w:del {}><w:r><w:delText>never</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>at once</w:t></w:r></w:ins>",
    ):
        paragraph.append(parse_xml(change.format(nsdecls("w"))))
    document = read_document("a.DOCX", saved(word.save))
    assert document.title == "Refunds"
    assert document.text == "# Refunds\nLimits\nCard | 30 days\n- Refund at once"


@pytest.mark.parametrize("password", [None, ""])
def test_pdf_gives_its_heading_and_marks_pages_with_no_text(password):
    page = [(9, "Draft"), (20, "Refunds"), (11, "Refund within thirty days.")]
    document = read_document("a.pdf", pdf(page, [], password=password))
    assert document.title == "Refunds"
    assert document.text == "Draft\nRefunds\nRefund within thirty days.\n\n[Page 2 has no text.]"


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: b"", "is empty"),
        ("a.md", lambda: b"\xef\xbb\xbf \r\n", "is empty"),
        ("a.docx", lambda: saved(docx.Document().save), "is empty"),
        ("a.txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is binary"),
        ("a.xlsx", lambda: b"PK", "not a kind of file"),
        ("a.pdf", lambda: b"x" * (limits.ATTACHMENT_BYTES + 1), "is too large"),
        ("a.txt", lambda: b"x" * (limits.DOCUMENT_CHARS + 1), "400,000 characters"),
        ("a.pdf", lambda: pdf([]), "may be a scan"),
        ("a.pdf", lambda: pdf(*[[]] * 501), "500 pages"),
        ("a.pdf", lambda: pdf([(11, "Hi")], password="pw"), "is encrypted"),
        ("a.pdf", lambda: pdf([(11, "Hi")])[:200], "is damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0 and more", "has a password"),
        ("a.docx", lambda: zipped("<broken"), "is damaged"),
        ("a.docx", lambda: zipped(" " * 25_000_000), "once unpacked"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(name, make, cause):
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read_document(name, make())


def research(**data):
    return json.dumps({"skill": "research", "data": data})


def test_research_with_both_conflict_shapes():
    claim = {"claim": "Queues retry", "source_urls": ["https://example.com"], "confidence": 0.9}
    text = research(
        synthesized_findings=[{"theme": "Delivery", "key_insight": "Queue it", "claims": [claim]}],
        conflicts=[
            {"topic": "Cost", "gemini_claim": {"claim": "Low"}, "claude_claim": {"claim": "High"}},
            {"subject": "Speed", "gemini_claim": "Fast", "claude_claim": "Slow"},
        ],
        citations=[{"url": "https://example.com", "title": None}],
        gaps=["SMS prices"],
    )
    read_claim = Claim(text="Queues retry", sources=("https://example.com",), confidence="0.9")
    assert read_research("r.json", text.encode("utf-16")) == Research(
        name="r.json",
        findings=(Finding(theme="Delivery", insight="Queue it", claims=(read_claim,)),),
        conflicts=(
            ResearchConflict(topic="Cost", positions=("Low", "High")),
            ResearchConflict(topic="Speed", positions=("Fast", "Slow")),
        ),
        gaps=("SMS prices",),
        citations=(Citation(url="https://example.com"),),
    )


def test_research_with_no_findings_is_valid():
    text = research(synthesized_findings=[], gaps=None)
    assert read_research("r.json", text.encode()) == Research(name="r.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"skill": ', "not valid JSON.*line 1"),
        ("[" * 50_000, "not valid JSON"),
        ("[]", '"skill" must be "research"'),
        ('{"skill": "clarify"}', '"skill" must be "research"'),
        ('{"skill": "research"}', "has no data.synthesized_findings"),
        (research(gaps=[]), "has no data.synthesized_findings"),
        (research(synthesized_findings=[{"claims": 3}]), "data.synthesized_findings.0.claims"),
    ],
    ids=lambda value: value[:30],
)
def test_malformed_research_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_research("r.json", text.encode())
