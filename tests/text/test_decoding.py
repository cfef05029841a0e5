import codecs
import io

import pytest

from citewalk.text.decoding import decode, decode_stream, decode_with_encoding, replace_surrogates
from citewalk.text.tables import find_header

TEXT = "Gödel\r\n“Škoda” €5\r"


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
    ],
)
def test_the_text_the_encoding_and_the_mark_are_found(bom, encoding):
    found = decode_with_encoding(bom + TEXT.encode(encoding))
    assert (found.text, codecs.lookup(found.encoding).name, found.bom) == (TEXT, encoding, bom)


@pytest.mark.parametrize(
    "content", [b"", codecs.BOM_UTF8, codecs.BOM_UTF8 + b"\xf6", bytes(range(256)), b"\xff\xfea\0b"]
)
def test_any_bytes_can_be_written_back(content):
    text, encoding, bom = decode_with_encoding(content)
    assert bom + text.encode(encoding) == content


def test_neither_a_declaration_nor_a_detector_changes_the_result():
    declaration = '<?xml version="1.0" encoding="koi8-r"?>'
    assert decode(declaration.encode() + b"\xf6\x81") == declaration + "ö\x81"
    assert decode("Привет, мир".encode("cp1251")) == "Ïðèâåò, ìèð"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_stream_follows_its_mark_and_gets_line_feeds(encoding):
    content = "Gödel\r\nErdős\r".encode(encoding)
    assert decode_stream(io.BytesIO(content)).read() == "Gödel\nErdős\n"


def test_an_invalid_byte_in_a_stream_spoils_only_its_line():
    lines = decode_stream(io.BytesIO(b"G\xf6del\n" + "Erdős\n".encode()))
    assert list(map(replace_surrogates, lines)) == ["G?del\n", "Erdős\n"]


def test_a_table_in_utf_16_without_a_mark_has_no_header():
    text = decode_stream(io.BytesIO("id,title\n1,Walks\n".encode("utf-16-le"))).read()
    assert find_header(text, lambda header: len(header.cells)) is None
