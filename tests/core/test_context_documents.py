import base64
import io
import json
import zipfile
from datetime import date

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from core.base import limits
from core.base.limits import InputError
from core.context.documents import read_document, read_text
from core.context.research import read_research
from core.state.material import Citation, Claim, Finding, Research, ResearchConflict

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


def picture(kind="PNG", size=(64, 32), **options):
    return saved(lambda file: Image.new("RGB", size, "red").save(file, kind, **options))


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
        ("Klienci mogą poprosić o zwrot pieniędzy w ciągu 30 dni od zakupu.", "iso8859-2"),
        ("Les clients peuvent demander à être remboursés dans un délai de 30 jours.", "mac-roman"),
        ("Refunds above £500 need a manager to approve them before the money is sent.", "cp1252"),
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


def test_word_page_headers_and_footers_follow_the_text():
    word = docx.Document()
    word.add_heading("Refunds")
    header = word.sections[0].header.paragraphs[0]
    for run in ("Dra", "ft\tEU & UK only"):
        header.add_run(run)
    word.sections[0].footer.paragraphs[0].text = "7"
    word.sections[0].footer.add_paragraph("Replaces version 2")
    document = read_document("a.docx", saved(word.save))
    assert document.title == "Refunds"
    assert set(filter(None, document.text.splitlines()[1:])) == {
        "Page header: Draft EU & UK only",
        "Page footer: Replaces version 2",
    }


def test_word_keeps_what_changes_the_meaning():
    word = docx.Document()
    word.add_heading("Refunds")
    table = word.add_table(2, 3)
    for cell, text in zip(table.rows[0].cells, ("Free", "Team", "Firm"), strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(1, 1)).text = "No"
    table.cell(1, 2).text = "Yes"
    word.add_paragraph().add_run("Pay by cheque").font.strike = True
    for step in ("Ask", "Approve"):
        word.add_paragraph(step, style="List Number")
    paragraph = word.add_paragraph("Refund ")._p
    for change in (
        f"<w:del {nsdecls('w')}><w:r><w:delText>never</w:delText></w:r></w:del>",
        f"<w:ins {nsdecls('w')}><w:r><w:t>at once </w:t></w:r></w:ins>",
        f"<m:oMath {nsdecls('m')}><m:r><m:t>x+1</m:t></m:r></m:oMath>",
    ):
        paragraph.append(parse_xml(change))
    document = read_document("a.DOCX", saved(word.save))
    assert (document.title, document.warnings) == ("Refunds", ())
    for kept in ("| No |  | Yes |", "~~Pay by cheque~~", "2. Approve", "Refund at once $x+1$"):
        assert kept in document.text


def test_word_says_what_it_leaves_unread():
    word = docx.Document()
    word.add_comment(word.add_paragraph("Refund at once").runs, "Is that wise?")
    word.add_picture(io.BytesIO(picture()))
    pictures, comments = read_document("a.docx", saved(word.save)).warnings
    assert "pictures in a.docx" in pictures
    assert "comments in a.docx" in comments


@pytest.mark.parametrize("password", [None, ""])
def test_pdf_gives_its_whole_heading_and_names_pages_with_no_text(password):
    page = [(9, "Draft"), (20, "Faster"), (20, "refunds"), (11, "Refund within thirty days.")]
    document = read_document("a.pdf", pdf(page, [], password=password))
    assert document.title == "Faster refunds"
    assert "Refund within thirty days." in document.text
    assert document.warnings == ("I found no text on these pages of a.pdf: 2.",)


def test_a_scan_is_read_once_it_has_been_through_ocr():
    writer = PdfWriter(io.BytesIO(picture("PDF", (600, 800))))
    invisible = pdf([(11, ") Tj 3 Tr (Refund within nine days.")])
    writer.pages[0].merge_page(PdfWriter(io.BytesIO(invisible)).pages[0])
    assert read_document("a.pdf", saved(writer.write)).text == "Refund within nine days."


def test_pdf_keeps_a_lone_number_and_marks_struck_text():
    struck = "Pay by cheque.) Tj ET 50 703.5 m 125 703.5 l S BT ("
    text = read_document("a.pdf", pdf([(11, struck)], [(11, "Days"), (11, "30")])).text
    assert "~~Pay by cheque.~~" in text
    assert text.split()[-2:] == ["Days", "30"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("first", "mark"), [("", ","), ("", ";"), ("", "\t"), ("sep=;\r\n", ";")])
def test_a_csv_reads_the_same_from_any_spreadsheet(first, mark, encoding):
    text = first + 'Plan_Fee_Note\r\nCafé__"5 €, net"\r\n'.replace("_", mark)
    assert read_document("a.csv", text.encode(encoding)).text == (
        "| Plan | Fee | Note |\n| --- | --- | --- |\n| Café |  | 5 €, net |"
    )


def test_a_workbook_reads_as_it_looks():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append([date(2027, 3, 1), 0.15, 5, "=C1*2"])
    sheet["B1"].number_format, sheet["C1"].number_format = "0%", "[$€-407]0"
    sheet.append(["Cheques", None, "filtered out"])
    sheet["A2"].font, sheet.row_dimensions[2].hidden = Font(strike=True), True
    sheet["A9"] = CellRichText("in ", TextBlock(InlineFont(strike=True), "30"), "9 days")
    book.create_sheet("Salaries").sheet_state = "hidden"
    document = read_document("plan.xlsx", saved(book.save))
    assert document.text.splitlines() == [
        "## Sheet",
        "| 2027-03-01 | 15% | €5 | =C1*2 |",
        "| ~~Cheques~~ |  | filtered out |",
        "| in ~~30~~9 days |",
    ]
    assert document.title == "plan"
    assert "Salaries" in document.warnings[0]


def test_a_web_page_gives_its_words_alone():
    page = """<style>.c3{text-decoration:line-through}</style><script>track()</script>
    <form><h1>Refunds</h1><p>In <span style="text-decoration: line-through">30</span>9 days
    <p><span class="c1 c3">By cheque</span><img src="data:image/png;base64,AAAA">
    <table><tr><th>A<th>B<tr><td rowspan=2>1<td class=c3>2<tr><td>3</table></form>"""
    document = read_document("a.html", page.encode("utf-16"))
    assert document.title == "Refunds"
    assert " ".join(document.text.split()) == (
        "# Refunds In ~~30~~9 days ~~By cheque~~ | A | B | | --- | --- | | 1 | ~~2~~ | | | 3 |"
    )
    assert "pictures in a.html" in document.warnings[0]


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_embedded_pictures_count_towards_no_limit(encode):
    data = encode(bytes(57 * 10_000)).strip()
    document = read_document("a.md", b"Before ![](data:image/png;base64,%b)\nAfter" % data)
    assert document.text == "Before ![](picture)\nAfter"
    assert "pictures in a.md" in document.warnings[0]


def test_a_stray_nul_is_dropped():
    assert read_text("a.txt", b"a\0b" + b" word" * 100) == "ab" + " word" * 100


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: b"", "is empty"),
        ("a.md", lambda: b"\xef\xbb\xbf \r\n", "is empty"),
        ("a.docx", lambda: saved(docx.Document().save), "is empty"),
        ("a.txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is binary"),
        ("a.m4a", lambda: b"PK", "not a kind of file"),
        ("a.xlsx", lambda: b"PK", "is damaged"),
        ("a.pdf", lambda: b"x" * (limits.ATTACHMENT_BYTES + 1), "is too large"),
        ("a.txt", lambda: b"x" * (limits.DOCUMENT_CHARS + 1), "400,000 characters"),
        ("a.pdf", lambda: pdf([]), "may be a scan"),
        ("a.pdf", lambda: pdf(*[[]] * 501), "500 pages"),
        ("a.pdf", lambda: pdf([(11, "Hi")], password="pw"), "is encrypted"),
        ("a.pdf", lambda: pdf([(11, "Hi")])[:200], "is damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0 and more", "has a password"),
        ("a.docx", lambda: zipped("<broken"), "is damaged"),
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


def test_long_research_is_cut_and_says_so():
    findings = [{"theme": f"T{n}", "key_insight": "x" * 1_500} for n in range(200)]
    found = read_research("r.json", research(synthesized_findings=findings).encode())
    assert [len(each.insight) for each in found.findings] == [1_000] * 50
    assert "50 of its 200 findings" in found.warnings[0]
    with pytest.raises(InputError, match="400,000 characters"):
        read_research("r.json", research(synthesized_findings=findings * 2).encode())


def test_research_with_half_an_emoji_can_be_stored():
    text = research(synthesized_findings=[{"theme": "a\ud83d\0b €"}])
    assert read_research("r.json", text.encode()).findings[0].theme == "a\ufffdb €"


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
