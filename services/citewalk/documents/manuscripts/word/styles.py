"""Works out how a paragraph or a run is formatted, from its styles and its own properties."""

import re
from typing import Any, NamedTuple

from citewalk.documents.manuscripts.word.package import Element, Package

_MOST_ANCESTORS = 20
_HEADING = re.compile(r"heading ?([1-9])")
_SWITCHES = {"b": "bold", "i": "italic", "vanish": "hidden"}


class Format(NamedTuple):
    """The formatting that bears on a text's meaning."""

    style: str = ""
    """The paragraph style's name in lower case. Word's own are English in every locale."""
    level: int = 0
    numbered: bool = False
    bold: bool = False
    italic: bool = False
    hidden: bool = False
    raised: bool = False
    size: int = 0
    """In half points."""


class Styles:
    """A document's styles, with what each inherits."""

    def __init__(self, package: Package) -> None:
        self._w = w = package.w
        root = package.part("styles")
        self._elements = {it.get(f"{w}styleId", ""): it for it in root.iter(f"{w}style")}
        self._settings: dict[str, dict[str, Any]] = {}
        defaults = self._own(root.find(f"{w}docDefaults/{w}rPrDefault/{w}rPr"))
        self._plain = Format(size=defaults.get("size", 20))
        usual = root.find(f"{w}style[@{w}type='paragraph'][@{w}default='1']")
        self._usual = "" if usual is None else usual.get(f"{w}styleId", "")

    def of_paragraph(self, properties: Element | None) -> Format:
        own = self._own(properties)
        return self._plain._replace(**self._of_style(own.pop("id", self._usual)) | own)

    def of_run(self, properties: Element, paragraph: Format) -> Format:
        own = self._own(properties)
        if "id" in own:
            own = self._of_style(own.pop("id")) | own
        return paragraph._replace(**own) if own else paragraph

    def _of_style(self, id: str, depth: int = 0) -> dict[str, Any]:
        if id not in self._settings:
            self._settings[id] = {}  # A style may be based on itself.
            settings: dict[str, Any] = {}
            name = id
            if (style := self._elements.get(id)) is not None:
                name = self._value(style, "name") or id
                if depth < _MOST_ANCESTORS and (parent := self._value(style, "basedOn")):
                    settings |= self._of_style(parent, depth + 1)
                for properties in style.iterchildren(f"{self._w}pPr", f"{self._w}rPr"):
                    settings |= self._own(properties)
            settings.pop("id", None)
            settings["style"] = name[:100].lower()
            if heading := _HEADING.fullmatch(settings["style"]):
                settings["level"] = int(heading[1])
            self._settings[id] = settings
        return self._settings[id]

    def _own(self, properties: Element | None) -> dict[str, Any]:
        """The fields of `Format` that a `pPr` or an `rPr` sets, and the `id` of its style."""
        own: dict[str, Any] = {}
        for child in () if properties is None else properties:
            name, value = str(child.tag)[len(self._w) :], child.get(f"{self._w}val", "")
            if name in _SWITCHES:
                own[_SWITCHES[name]] = value not in ("0", "false", "off")
            elif name in ("pStyle", "rStyle"):
                own["id"] = value
            elif name == "vertAlign":
                own["raised"] = value == "superscript"
            elif name == "sz" and value.isdecimal():
                own["size"] = int(value[:4])
            elif name == "outlineLvl" and value.isdecimal():
                own["level"] = (int(value[:1]) + 1) % 10  # 9 is body text.
            elif name == "numPr":
                own["numbered"] = self._value(child, "numId") != "0"
        return own

    def _value(self, parent: Element, name: str) -> str:
        child = parent.find(self._w + name)
        return "" if child is None else child.get(f"{self._w}val", "")
