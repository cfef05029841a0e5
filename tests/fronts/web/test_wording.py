"""The page rewords some of the server's messages, so it must know them as they are."""

import ast
import re
from pathlib import Path

import citewalk

PACKAGE = Path(citewalk.__file__).parent


def test_each_reworded_text_is_in_a_message():
    script = (PACKAGE / "fronts/web/page/wording.js").read_text()
    listed = script.partition("const REWORDED = [")[2].partition("\n];")[0]
    texts = re.findall(r'\[\s*"([^"]+)",', listed)
    patterns = re.findall(r"\[\s*/(.+)/,", listed)
    assert texts
    sources = (it.read_text() for it in PACKAGE.rglob("*.py"))
    messages = [
        node.value
        for source in sources
        if "`citewalk " in source or " --" in source or "is lacking" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    wanted = [*map(re.escape, texts), *patterns]
    assert [it for it in wanted if not any(map(re.compile(it).search, messages))] == []
