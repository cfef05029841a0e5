import codecs
import io

import pytest

from citewalk.text.decoding import NotTextError, decode, decode_stream, replace_surrogates


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_byte_order_mark_is_dropped(mark):
    content = mark + "Gödel\r\nErdős\r".encode()
    assert decode(content) == "Gödel\r\nErdős\r"
    assert decode_stream(io.BytesIO(content)).read() == "Gödel\nErdős\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (codecs.BOM_UTF8 + b"one\r\n\xf6", "line 2 has the byte 0xf6"),
        ("one".encode("utf-16-le"), "it has NUL bytes"),
    ],
)
def test_a_whole_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(NotTextError, match=f"^is not UTF-8 text: {cause}. Save it as UTF-8.$"):
        decode(content)


def test_an_invalid_byte_in_a_stream_spoils_only_its_line():
    lines = decode_stream(io.BytesIO(b"G\xf6del\n" + "Erdős\n".encode()))
    assert list(map(replace_surrogates, lines)) == ["G?del\n", "Erdős\n"]
