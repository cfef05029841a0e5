"""Recognises the names of a paper's sections, in English and other common languages."""

import re

from citewalk.documents.manuscripts.builder import REFERENCES

_NUMBER = r"(?:(?:\d[\d.]{0,8}|[IVX]{1,5}\.?|[A-H]\.)[ \u3001]|\d{1,2}\.)?"
_REFERENCES = (
    rf"{REFERENCES}|references (?:and|&) (?:notes|further reading)|notes (?:and|&) references"
    "|(?:list of|cited|selected|supplementary|supplemental|additional|main|bibliographic(?:al)?)"
    " (?:references|literature|bibliography|works)|works consulted|(?:primary|secondary) sources"
    "|literatur(?:verzeichnis|liste|angaben)?|quellen(?:verzeichnis)?|referenzen"
    "|(?:quellen- und literatur|literatur- und quellen)verzeichnis|bibliogra(?:ph|f)(?:ie|[ií]a|i)"
    "|r[eé]f[eé]rences?(?: bibliographiques)?|refer[eê]ncias(?: bibliogr[aá]ficas)?|obras citadas"
    "|literatura(?: citada)?|riferimenti(?: bibliografici)?|literatuur(?:lijst)?|referenties"
    "|bronnen(?:lijst)?|referenser|referanser|referencer|litteratur(?:liste|förteckning)?"
    "|källförteckning|lähteet|piśmiennictwo|irodalom(?:jegyzék)?|kaynak(?:ça|lar)|daftar pustaka"
    "|tài liệu tham khảo|список (?:использованной )?литературы|литература|библиография"
    "|література|βιβλιογραφία|参考文献|參考文獻|引用文献|文献|참고 ?문헌|المراجع|منابع"
)
_ABSTRACT = (
    "abstract|zusammenfassung|kurzfassung|r[eé]sum[eé]|resumen|resumo|riassunto|samenvatting"
    "|sammanfattning|streszczenie|abstrak|özet|аннотация|摘 ?要|要旨|초록"
)

REFERENCES_NAME = re.compile(rf"{_NUMBER}(?:{_REFERENCES}) ?[:.\uff1a]?", re.IGNORECASE)
MAYBE_REFERENCES_NAME = re.compile(
    rf"{_NUMBER}(?:literature|sources|citations|notes|endnotes|further reading|reading list"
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
