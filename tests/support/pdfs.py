"""Writes small PDFs, with each line of text exactly where a test wants it."""

import hashlib
import textwrap
import zlib
from typing import NamedTuple

_PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


class Text(NamedTuple):
    """`y` is measured from the top. A `link` covers the start of the text."""

    x: float
    y: float
    text: str
    size: float = 10
    bold: bool = False
    sideways: bool = False
    link: str = ""


def column(x, y, paragraphs, *, width=44, size=10, hanging=0, gap=0):
    lines = []
    for paragraph in paragraphs:
        for index, line in enumerate(textwrap.wrap(paragraph, width, break_on_hyphens=False)):
            indent = max(0, hanging if index else -hanging)
            lines.append(Text(x + indent, y, line, size))
            y += 1.2 * size
        y += gap
    return lines


def pdf(*pages, metadata=None, password=None, turned=False):
    """A page is its texts or its raw content. The password "" leaves only an owner's password."""
    key = password is not None and _key(password)
    fonts = "".join(
        f"/F{bold:d}<</Subtype/Type1/BaseFont/Times-{'Bold' if bold else 'Roman'}"
        "/Type/Font/Encoding/WinAnsiEncoding>>"
        for bold in (False, True)
    )
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        f"<<{''.join(f'/{name}({value})' for name, value in (metadata or {}).items())}>>".encode(),
    ]
    for page in pages:
        number = len(objects) + 2
        texts = [] if isinstance(page, bytes) else page
        content = b"0 1 -1 0 792 0 cm " * turned + (b"".join(map(_drawn, texts)) or bytes(page))
        content = zlib.compress(content)
        if key:
            content = _rc4(_md5(key + number.to_bytes(5, "little"))[:10], content)
        links = "".join(
            f"<</Subtype/Link/Rect[{it.x} {790 - it.y} {it.x + 20} {800 - it.y}]"
            f"/A<</S/URI/URI({it.link})>>>>"
            for it in texts
            if it.link
        )
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 792 792]/Rotate {90 * turned}/Annots[{links}]"
            f"/Resources<</Font<<{fonts}>>>>/Contents {number} 0 R>>".encode(),
            b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(content), content),
        ]
    file, table = bytearray(b"%PDF-1.4\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = f"/Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R"
    if key:
        check = _rc4(key, _PADDING).hex()
        trailer += f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O({'o' * 32})/U<{check}>>>"
    end = f"xref\n0 {len(objects) + 1}\n{table}trailer<<{trailer}>>\nstartxref\n{len(file)}\n%%EOF"
    return bytes(file) + end.encode()


def _drawn(it):
    matrix = "0 1 -1 0" if it.sideways else "1 0 0 1"
    text = it.text.encode("cp1252").hex()
    return f"BT/F{it.bold:d} {it.size} Tf {matrix} {it.x} {792 - it.y} Tm<{text}>Tj ET\n".encode()


def _key(password):
    return _md5((password.encode() + _PADDING)[:32] + b"o" * 32 + b"\xff" * 4 + b"a")[:5]


def _md5(data):
    return hashlib.md5(data).digest()


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)
