"""PDF, Word, HTML and mail, as real libraries write them."""

import base64
import subprocess
import sys
from email.message import EmailMessage

import docx
import httpx
import PIL.Image
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab import platypus
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import eventlens
from benchmarks import writers
from benchmarks.events import counted
from benchmarks.writers import Article
from tests.api.test_spread import workers as workers_running
from tests.samples import NEWS
from tests.text.test_cleaning import SENTENCES, passages

ARTICLE = Article("Rebels attack the port", "2021-03-04", [" ".join(SENTENCES), *NEWS] * 4)
SAVERS = {
    "a.pdf": writers.two_columns,
    "a.docx": writers.word,
    "a.html": lambda article, path: path.write_text(writers.page(article), "utf-8"),
    "a.eml": lambda article, path: path.write_bytes(bytes(writers.mail(article))),
    "b.EML": lambda article, path: path.write_bytes(bytes(writers.mail(article, as_html=True))),
}


def read(path, **options):
    [document] = eventlens.read(path, **options)
    return document


def pdf(path, *pages, **options):
    """A page is a list of x, y, text and perhaps a size."""
    canvas = Canvas(str(path), **options)
    for page in pages:
        for x, y, text, *size in page or ():
            canvas.setFont("Helvetica", *size or [10])
            canvas.drawString(x, y, text)
        if page is None:
            canvas.drawImage(ImageReader(PIL.Image.new("L", (9, 9))), 0, 0, 590, 840)
        canvas.showPage()
    canvas.save()
    return path


@pytest.mark.parametrize("name", SAVERS)
def test_an_article_gives_its_events_title_and_date(detector, tmp_path, name):
    SAVERS[name](ARTICLE, tmp_path / name)
    document = read(tmp_path / name)
    assert counted(detector.detect(document)) == counted(detector.detect(ARTICLE.text))
    assert document.extra["title"] == ARTICLE.title
    assert document.extra["date"] == ARTICLE.date or name == "a.pdf"  # It is dated when written.


def test_a_folder_is_done_but_for_the_files_that_are_named(cli, tmp_path):
    for name, save in SAVERS.items():
        save(ARTICLE._replace(paragraphs=NEWS[:1]), tmp_path / name)
    line = [(70, 700, NEWS[1])]
    pdf(tmp_path / "locked.pdf", line, encrypt="secret")
    pdf(tmp_path / "scan.pdf", None)
    (tmp_path / "cut.pdf").write_bytes((tmp_path / "a.pdf").read_bytes()[:-60])
    (tmp_path / "cut.docx").write_bytes((tmp_path / "a.docx").read_bytes()[:-60])
    (tmp_path / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (tmp_path / "none.eml").write_text(NEWS[1])
    (tmp_path / "~$a.docx").write_bytes(b"\0")
    (tmp_path / "a_files").mkdir()
    (tmp_path / "a_files/advert.html").write_text(NEWS[1])
    result = cli("detect", tmp_path)
    assert (result.status, len(result.records)) == (1, len(SAVERS))
    causes = [
        "cut.docx: not a whole Word",
        "cut.pdf: ",
        "locked.docx: locked",
        "locked.pdf: locked",
    ]
    causes += ["none.eml: no mail headers", "scan.pdf: holds no text; it may be scanned"]
    for line, cause in zip(result.err.splitlines(), causes, strict=True):
        assert cause in line


def test_each_event_of_a_pdf_has_its_page(cli, tmp_path):
    def page(number, *lines):
        return [(70, 800, "Reported daily"), *lines, (300, 40, f"Page {number}")]

    first = page(1, (70, 700, NEWS[1]), (70, 120, "The ministry on Monday denied"))
    first.append((70, 100, "1 A note that was published.", 7))
    path = pdf(
        tmp_path / "a.pdf", None, first, page(2, (70, 700, "that Sudria attacked the port."))
    )
    result = cli("detect", path, "--type", "Attack")
    [record] = result.records
    assert [(e["page"], e["happened"] > 0.5) for e in record["events"]] == [(2, True), (3, False)]
    assert "Reported" not in record["text"]
    assert "Page" not in record["text"]
    assert "need OCR: 1, such as" in result.err
    assert eventlens.to_pandas(eventlens.load().detect(read(path))).page.max() == 3
    assert "page 3" in cli("detect", path, "--to", "view").out


def test_rows_that_differ_in_their_numbers_are_no_running_header(tmp_path):
    pages = [
        [(70, 780, row), (70, 700, NEWS[1]), (70, 60, f"Survey 2020, sheet {sheet} of 9")]
        for sheet, row in [(4, "Ward 12 attacks 7"), (5, "Ward 48 attacks 3")]
    ]
    text = read(pdf(tmp_path / "a.pdf", *pages)).text
    assert ("Ward 12" in text, "Ward 48" in text, "Survey" in text) == (True, True, False)


def test_columns_that_are_drawn_a_row_at_a_time(tmp_path):
    left = [
        "The police of the northern port have",
        "said that they did not find or even",
        "look for the driver, and so have not",
    ]
    right = [
        "arrested anyone at all, although the",
        "court had charged him with a fraud",
        "that it called the worst of the year.",
    ]
    rows = [(x, 700 - 12 * n, own[n]) for n in range(3) for x, own in ((70, left), (300, right))]
    assert passages(read(pdf(tmp_path / "a.pdf", rows)).text) == [" ".join(left + right)]


def test_the_cells_of_a_pdfs_table_stay_apart(tmp_path):
    rows = [
        ["Case", "Outcome"],
        ["Police never", "Arrested him"],
        ["Troops denied", "Rebels attacked"],
    ]
    platypus.SimpleDocTemplate(str(tmp_path / "a.pdf")).build([platypus.Table(rows)])
    assert passages(read(tmp_path / "a.pdf").text) == [cell for row in rows for cell in row]


def test_a_pdf_that_is_drawn_sideways(tmp_path):
    canvas = Canvas(str(tmp_path / "a.pdf"))
    canvas.rotate(90)
    canvas.drawString(100, -300, "The police have found the old driver, but have not")
    canvas.drawString(100, -314, "arrested him.")
    canvas.drawString(100, -380, "Rebels attack")
    canvas.save()
    assert len(passages(read(tmp_path / "a.pdf").text)) == 2


def test_word_with_tracked_changes_tables_and_hidden_text(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Police ")
    for xml in (
        "<w:del {}><w:r><w:delText>quickly </w:delText></w:r></w:del>",
        '<w:ins {}><w:r><w:t xml:space="preserve">never </w:t></w:r></w:ins>',
        "<w:r {}><w:rPr><w:vanish/></w:rPr><w:t>secretly</w:t></w:r>",
        "<w:hyperlink {}><w:r><w:t>ar</w:t><w:softHyphen/><w:t>rested</w:t></w:r></w:hyperlink>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    paragraph.add_run(" him.")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["not", "attacked"], strict=True):
        cell.text = text
    document.save(tmp_path / "a.docx")
    assert passages(read(tmp_path / "a.docx").text) == [
        "Police never arrested him.",
        "not",
        "attacked",
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>Police <b>ne</b>ver\n arrested<o:p></o:p> him.", ["Police never arrested him."]),
        ("<table><td>not<td>attacked</table><li>a<li>b", ["not", "attacked", "a", "b"]),
        ("<nav>Raids</nav><p hidden>No.</p><div style='display: none'>No.</div>Yes.", ["Yes."]),
        ("<p>One.</p></body></html><p>Two.</p>", ["One.", "Two."]),
        ("<div class='has-sidebar'><h1>Raid</h1><p>One.</div><footer>No.", ["Raid", "One."]),
        (
            "<a href=a>Rebels attack</a><br><p><a href=b>Troops leave</a>",
            ["Rebels attack", "Troops leave"],
        ),
        ("<meta charset=windows-1250><p>Łódź fell.", ["Łódź fell."]),
        ("", []),
    ],
)
def test_html(tmp_path, markup, expected):
    (tmp_path / "a.htm").write_bytes(markup.encode("cp1250"))
    assert passages(read(tmp_path / "a.htm").text) == expected


def test_a_mails_attachments_are_documents(tmp_path, caplog):
    message, inner = EmailMessage(), writers.mail(Article("Raid", "2020-01-02", NEWS[:1]))
    message["Subject"] = "Café raid"
    message.set_content("Łódź fell.", charset="iso-8859-2")
    content = pdf(tmp_path / "r.pdf", [(70, 700, NEWS[1])]).read_bytes()
    for name, data in (("r.pdf", content), ("bad.pdf", b"%PDF"), ("photo.png", b"\x89PNG")):
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment(inner)
    (tmp_path / "a.eml").write_bytes(bytes(message))
    mail, report, error, forwarded = eventlens.Feed(tmp_path / "a.eml")
    assert (passages(mail.text), mail.extra) == (
        ["Café raid", "Łódź fell."],
        {"title": "Café raid"},
    )
    assert (report.id[-11:], passages(report.text)) == ("a.eml/r.pdf", [NEWS[1]])
    assert "a.eml/bad.pdf: damaged" in str(error)
    assert forwarded.extra["date"] == "2020-01-02"
    assert "a.eml/photo.png" in caplog.text


@pytest.mark.parametrize("name", SAVERS)
def test_the_page_takes_them(service, tmp_path, name):
    def send(content):
        body = {"name": name, "content": base64.b64encode(content).decode()}
        return httpx.post(f"{service}page/events", json=body, trust_env=False)

    SAVERS[name](ARTICLE._replace(paragraphs=NEWS[1:2]), tmp_path / name)
    assert "Killing" in send((tmp_path / name).read_bytes()).json()["html"]
    assert send(b"\0\1\2").status_code == 422


def test_a_reader_is_imported_only_for_its_files(tmp_path):
    (tmp_path / "a.txt").write_text(NEWS[1])
    code = "import sys, eventlens.cli; list(eventlens.read(sys.argv[1])); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()
    assert not {"pypdfium2", "docx", "lxml", "openpyxl", "pyarrow"} & set(modules)


def test_workers_parse_many_pdfs_as_one_process_does(tmp_path):
    for number in range(24):
        writers.two_columns(
            Article(f"Report {number}", "2020-01-02", NEWS), tmp_path / f"{number}.pdf"
        )
    (tmp_path / "11.pdf").write_bytes(b"%PDF-1.4 cut short")
    (tmp_path / "12.txt").write_text(NEWS[0])

    def items(workers):
        feed = eventlens.Feed(tmp_path)
        feed.workers = workers
        return [(str(item), bool(workers_running())) for item in feed]

    (alone, some), (together, others) = (zip(*items(count), strict=True) for count in (1, 2))
    assert alone == together
    assert len(alone) == 25
    assert (any(some), any(others)) == (False, True)
