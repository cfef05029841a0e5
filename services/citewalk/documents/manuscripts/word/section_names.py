"""Recognises the names of a paper's sections, in English and other common languages."""

import re

from citewalk.documents.manuscripts.reference_headings import REFERENCES

_NUMBER = r"(?:(?:\d[\d.]{0,8}|[IVX]{1,5}\.?|[A-H]\.)[ \u3001]|\d{1,2}\.)?"
_ABSTRACT = (
    "abstract|zusammenfassung|kurzfassung|r[eé]sum[eé]|resumen|resumo|riassunto|samenvatting"
    "|sammanfattning|streszczenie|abstrak|özet|аннотация|摘 ?要|要旨|초록"
)

REFERENCES_NAME = re.compile(rf"{_NUMBER}(?:{REFERENCES}) ?[:.\uff1a]?", re.IGNORECASE)
MAYBE_REFERENCES_NAME = re.compile(
    rf"{_NUMBER}(?:(?:\w++ )?(?:literature|sources|works)|citations|notes|endnotes"
    r"|further reading|reading list"
    r"|[^.]{0,40}\b(?:references|bibliography)\b[^.]{0,40})[:.]?",
    re.IGNORECASE,
)
"""What may also head a section of prose."""
ABSTRACT_NAME = re.compile(rf"{_NUMBER}(?:{_ABSTRACT}) ?[:.\uff1a]?", re.IGNORECASE)
ABSTRACT_LABEL = re.compile(rf"\s*+(?:{_ABSTRACT})\s?(?:[:.\uff1a\u2013\u2014\v\t]|- )\s*+", re.I)
KEYWORDS = re.compile(
    r"(?:key ?words?|index terms|schlüsselwörter|mots[- ]cl[eé]s|palabras clave|palavras-chave)\b"
    "|关键词",
    re.IGNORECASE,
)
FIRST_SECTION = re.compile(
    rf"{_NUMBER}(?:introduction|main(?: text)?|einleitung|introducción|introdução|introduzione"
    r"|(?:table of )?contents)[:.]?",
    re.IGNORECASE,
)
ABSTRACT_PART = re.compile(
    r"(?:background|context|purpose|aims?|objectives?|design|setting|participants|methods?"
    r"|materials and methods|results|findings|conclusions?|interpretation|significance)[:.]?",
    re.IGNORECASE,
)
AFTER_REFERENCES = re.compile(
    r"(?:appendi(?:x|ces)|acknowledge?ments?|supplementary|supporting information|funding"
    r"|figures?|tables?|fig\.|author contributions|conflicts? of interests?|competing interests"
    r"|anhang|annexes?|anexos?)(?:$|[:.]| (?:S?\d|[A-Z]\b|legends?|captions?|materials?|and ))",
    re.IGNORECASE,
)
