"""Word's finer points, and OpenDocument, Rich Text, slides, e-books, XML and mail."""

import io
import zipfile
from email.message import EmailMessage

import pytest
from support import zipped

from kbengine.documents import Record

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
EXPANDING = f'<!DOCTYPE a [<!ENTITY e0 "Elbe">{ENTITIES}]><a>&e9;</a>'


def links(*targets):
    each = (f'<Relationship Id="{name}" Type="x/{kind}" Target="{name}"/>' for kind, name in targets)
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(each)}</Relationships>'


def word(body, styles="", namespace=TRANSITIONAL):
    declared = f'xmlns="{namespace}" xmlns:w="{namespace}"'
    return zipped(
        {
            "_rels/.rels": links(("officeDocument", "d.xml")),
            "_rels/d.xml.rels": links(("styles", "s.xml")),
            "d.xml": f"<document {declared}><body>{body}</body></document>",
            "s.xml": f"<styles {declared}>{styles}</styles>",
        }
    )


def run(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT])
def test_word(read, namespace):
    up = '<vertAlign w:val="superscript"/>'
    styles = (
        '<style w:styleId="a"><rPr><vanish/></rPr></style><style w:styleId="b"><basedOn w:val="a"/></style>'
        f'<style w:styleId="c"><basedOn w:val="c"/><rPr>{up}</rPr></style>'
    )
    paragraphs = [
        run("Dres") + run("no", "<vanish/>") + run("no", '<rStyle w:val="b"/>') + run("den"),
        '<pPr><pStyle w:val="b"/></pPr>' + run("no") + run("Elbe", '<vanish w:val="0"/>'),
        f"<r><ruby><rt>{run('とう')}</rt><rubyBase>{run('東')}</rubyBase></ruby><ptab/></r>{run('京')}",
        run("Peru") + run("1", '<rStyle w:val="c"/>') + run(" 10") + run("1", up) + run("2", up),
    ]
    content = word("".join(f"<p>{each}</p>" for each in paragraphs), styles, namespace)
    assert read("a.docx", content) == [Record("a.docx", "Dresden\n\nElbe\n\n東\t京\n\nPeru 10¹²")]


def test_a_file_inserted_into_a_word_document_is_reported(read):
    record, failure = read("a.docx", word(f"<p>{run('Elbe')}</p><altChunk/>"))
    assert record.text == "Elbe"
    assert "inserted file" in failure.error


def test_opendocument(read):
    content = """<document-content xmlns:t="t"><automatic-styles>
    <style t:family="text" t:name="a"><text-properties t:display="none"/></style>
    <style t:family="text" t:name="b"><text-properties t:text-position="super 58%"/></style>
    </automatic-styles><body><text><tracked-changes><p>no</p></tracked-changes><h>Floods</h>
    <p>The<s/>Elbe<note><note-citation>1</note-citation><p>A river</p></note>
    rose<span t:style-name="a">no</span><span t:style-name="b">2</span>.</p>
    <annotation><p>no</p></annotation>    </text></body></document-content>"""
    assert read("a.odt", zipped({"content.xml": content}))[0].text == "Floods\n\nThe Elbe rose.\n\nA river"


def test_rich_text(read):
    source = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}}{\header no}"
        r"Z\'fcrich{\super 2}{\v no}{\deleted no}{\super\chftn{\*\footnote\plain A town}}"
        r" 5 m\super 2\nosupersub\par "
        r'{\field{\*\fldinst{HYPERLINK "elbe.html"}}{\fldrslt{\ul Elbe}}}\cell{\f1\'cc\'e8\'f0}\cell\row '
        r"{\pict\bin2 }}}\u-10179?\u-8704?\line "
        r"{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(tou),\u26481?)}{\fldrslt}}}"
    )
    assert read("a.rtf", source)[0].text == "Zürich 5 m²\n\nElbe\n\nМир\n\n😀\n東\n\nA town"
    assert "cut short" in read("a.rtf", source[:-9])[0].error


def test_slides_are_pages_in_their_shown_order(read):
    order = "".join(f'<sldId id="1" r:id="{name}"/>' for name in "cba")
    number = '<sp><nvSpPr><nvPr><ph type="sldNum"/></nvPr></nvSpPr><p><r><t>3</t></r></p></sp>'
    parts = {
        "_rels/.rels": links(("officeDocument", "p")),
        "_rels/p.rels": links(*(("slide", name) for name in "abc")),
        "_rels/a.rels": links(("notesSlide", "n")),
        "p": f'<presentation xmlns:r="r"><sldIdLst>{order}</sldIdLst></presentation>',
        "a": f"<sld><p><r><t>Dresden</t></r></p>{number}</sld>",
        "b": '<sld show="0"><p><r><t>no</t></r></p></sld>',
        "c": '<sld><p><r><t>Elbe</t></r><r><rPr baseline="30000"/><t>1</t></r></p></sld>',
        "n": "<notes><p><r><t>Smile</t></r></p></notes>",
    }
    assert read("a.pptx", zipped(parts)) == [
        Record("a.pptx", "Elbe\n\n\n\nDresden\n\nSmile", pages=(0, 6, 8))
    ]


def test_an_ebook(read):
    parts = {
        "META-INF/container.xml": '<c><rootfiles><rootfile full-path="b/p.opf"/></rootfiles></c>',
        "b/p.opf": '<package><manifest><item id="a" href="a%20a"/><item id="z" href="z"/>'
        '<item id="n" href="n" properties="nav"/></manifest>'
        '<spine><itemref idref="n"/><itemref idref="z"/><itemref idref="a"/></spine></package>',
        "b/a a": '<title/><p>Zürich<a epub:type="noteref" href="n">1</a></p>',
        "b/z": '<title>Book</title><link href="s.css"/><p>Elbe<i>no</i></p>',
        "b/s.css": "i { display: none }",
        "b/n": "<p>Contents</p>",
    }
    assert read("a.epub", zipped(parts))[0].text == "Elbe\n\nZürich"
    parts["META-INF/encryption.xml"] = '<e><CipherReference URI="b/z"/></e>'
    assert "DRM" in read("a.epub", zipped(parts))[0].error


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<a x='1'><b>Oil</b><c>The <org>Exxon</org>'s ship<sup>1</sup></c></a>", "Oil\n\nThe Exxon's ship"),
        ('<!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY r "Elbe">]><a>&r; Z&uuml;rich</a>', "Elbe Zürich"),
        (f"<rss><d><![CDATA[<p>The <b>E</b>lbe</p>]]></d><img>{'QUJD' * 99}</img></rss>", "The Elbe"),
        ('<rows><row id="1" body="The Elbe flooded Dresden."/></rows>', "The Elbe flooded Dresden."),
        ('<?xml version="1.0" encoding="Shift_JIS"?><a>東京</a>'.encode("shift_jis"), "東京"),
        ("<a>Zürich</a>".encode("utf-16"), "Zürich"),
    ],
)
def test_xml(read, source, expected):
    assert read("a.xml", source) == [Record("a.xml", expected)]


def test_entities_neither_open_files_nor_grow_without_end(read, tmp_path):
    (other := tmp_path / "other.txt").write_text("Dresden")
    assert (
        read("a.xml", f'<!DOCTYPE a [<!ENTITY o SYSTEM "{other.as_uri()}">]><a>Elbe&o;</a>')[0].text == "Elbe"
    )
    assert "amplification" in read("a.xml", EXPANDING)[0].error
    assert "amplification" in read("a.odt", zipped({"content.xml": EXPANDING}))[0].error


@pytest.mark.parametrize("name", ["a.odt", "a.pptx", "a.epub"])
def test_a_package_that_unpacks_too_large(read, name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", " ")
        archive.infolist()[0].file_size = 10**9
    assert "unpacks to more than" in read(name, file.getvalue())[0].error


def message(subject, body, **options):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = subject, "a@example.org"
    mail.set_content(body, **options)
    return mail


def test_a_message_with_attachments(read):
    mail = message("Zürich", "The Elbe", cte="base64")
    mail.add_alternative("<p>The <b>Elbe</b>", subtype="html")
    files = {
        "a.DOCX": word(f"<p>{run('Dresden')}</p>"),
        "b.png": b"x",
        "c.docx": b"x",
        "d.zip": b"x",
        "e.txt": b"Peru",
    }
    for name, content in files.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    mail.add_attachment(message("Before", "Köln", charset="latin-1", cte="quoted-printable"))
    record, *failures = read("a.eml", mail.as_bytes())
    assert record == Record("a.eml", "Zürich\n\nThe Elbe\n\nDresden\n\nPeru\n\nBefore\n\nKöln")
    assert [failure.id for failure in failures] == ["a.eml:c.docx", "a.eml:d.zip"]


def test_a_mailbox_gives_a_document_for_each_message(read):
    mails = [
        "Subject: Köln\n\n>From São Paulo\n",
        "Subject:\n\n",
        "Content-Type: text/plain; format=flowed; delsp=yes\n\nDres \nden\n",
    ]
    first, empty, last = read(
        "a.mbox", "".join(f"From a Sat Jan  3 01:05:34 1996\n{each}\n" for each in mails)
    )
    assert (first.id, first.text) == ("a.mbox:1", "Köln\n\nFrom São Paulo")
    assert "no text" in empty.error
    assert (last.id, last.text) == ("a.mbox:3", "Dresden")


@pytest.mark.parametrize(
    "content",
    [
        "From: a@example.org\nMessage-ID: <1@example.org>\n\nElbe",
        "From a Sat Jan  3 01:05:34 1996\nTo: b\n\nElbe",
        '<?xml version="1.0"?><a>Elbe</a>',
        "<!DOCTYPE html><p>Elbe",
        r"{\rtf1 Elbe}",
    ],
)
def test_a_file_without_a_suffix_is_known_by_its_beginning(read, content):
    assert [record.text for record in read("Inbox", content)] == ["Elbe"]
