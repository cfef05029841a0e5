"""The native format: one JSON object a line for each paper. docs/corpora.md describes it."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from citewalk.core import limits
from citewalk.core.progress import Progress, no_progress
from citewalk.ingest.build.records import CORRECTION_SCHEMA, DETAILS, KEPT_SCHEMA, Batch
from citewalk.ingest.details import SYNONYMS, with_checked_details
from citewalk.ingest.dumps.table_cells import authors_of, items_of
from citewalk.ingest.files import line_blocks
from citewalk.ingest.json_lines import read_json_lines
from citewalk.ingest.values import DAY_FORMATS, MONTH_FORMATS

_TEXT_FIELDS = ("id", "title", "venue", "doi", "abstract", "body", "arxiv", "pmid")
_LIST_FIELDS = ("authors", "keywords", "references")
# A comma or "and" may be part of a name, a comma part of a DOI, and a lone number a count.
_UNCLEAR_AS_ONE_STRING = {
    "authors": r",| (?:and|&) ",
    "references": r"[,\s]|^\d+$",
}
_DUMP_TYPE = (
    "STRUCT(source VARCHAR, part BOOLEAN, updated VARCHAR, other_id VARCHAR, "
    "author_ids VARCHAR[], venue_id VARCHAR)"
)

# A time of day is dropped, not converted: the date as written is the date of publication.
_DATE_TEXT = r"regexp_replace(trim(as_text(date)), '[T ]\d\d?:\d\d.*$', '')"
# Like a bare year, a bare month counts as its last day. Day and month in digits before the year
# have two readings, and so has a year of two digits: neither is guessed.
_DATE = rf"""CASE
    WHEN regexp_full_match(as_text(date), '[12]\d{{3}}-\d\d-\d\d')
        THEN try_cast(as_text(date) AS DATE)
    WHEN regexp_full_match({_DATE_TEXT}, '\d{{4}}') THEN make_date({_DATE_TEXT}::INTEGER, 12, 31)
    WHEN regexp_matches({_DATE_TEXT}, '^\d{{4}}|[[:alpha:]].*\d{{4}}$') THEN coalesce(
        try_strptime({_DATE_TEXT}, {DAY_FORMATS})::DATE,
        last_day(try_strptime({_DATE_TEXT}, {MONTH_FORMATS}))
    )
END"""


def _detail(name: str) -> str:
    return f"IF(is_text({name}), nullif(trim(as_text({name})), ''), NULL)"


_COLUMNS = {
    **{name: f"as_text({name})" for name in _TEXT_FIELDS},
    **{name: f'as_text_list("{name}")' for name in _LIST_FIELDS},
    **{f"{name}_text": f'as_one_string("{name}")' for name in _LIST_FIELDS},
    "id": "trim(as_text(id))",
    "references": 'list_transform(as_text_list("references"), lambda item: trim(item))',
    "year": r"try_cast(regexp_extract(as_text(year), '^ *([1-9]\d{0,3})(\.0*)? *$', 1) AS INTEGER)",
    "date": _DATE,
    "retracted": "try_cast(trim(as_text(retracted)) AS BOOLEAN)",
    "cited_only": "try_cast(trim(as_text(cited_only)) AS BOOLEAN)",
    **{name: _detail(name) for name in DETAILS},
    "pages": f"""coalesce(
        {_detail("pages")}, {_detail("first_page")} || coalesce('-' || {_detail("last_page")}, ''),
        {_detail("article_number")}
    )""",
}
_PAGE_FIELDS = ("first_page", "last_page", "article_number")
_WRITTEN_AS = {
    field.name: field.type for field in (*KEPT_SCHEMA, *CORRECTION_SCHEMA)
} | dict.fromkeys(("date", *_PAGE_FIELDS), pa.string())
# Lower case makes camelCase the name without its underscores.
_SYNONYMS = {
    name: [it for words in (name, *others.split()) for it in (words, words.replace("_", ""))]
    for name, others in SYNONYMS.items()
}


def _unreadable(field: str, advice: str) -> tuple[str, str]:
    return (
        f"parsed_{field} IS NULL AND trim(as_text({field})) NOT IN ('', '0')",
        f"""'cannot read the {field} ' || left({field}::VARCHAR, 40) || ': {advice}'""",
    )


def _not_a_list(field: str) -> tuple[str, str]:
    text, unclear = f"trim(parsed_{field}_text)", "false"
    if pattern := _UNCLEAR_AS_ONE_STRING.get(field):
        unclear = (
            rf"regexp_matches({text}, '{pattern}') AND NOT regexp_matches({text}, '[;|]|^\[.*\]$')"
        )
    return (
        f'NOT is_text_list("{field}") AND ({text} IS NULL OR {unclear})',
        f"""'"{field}" must be a list of strings, or one string with ; between them'""",
    )


_CHECKS = dict(
    [
        *((f"NOT is_text({name})", f"""'"{name}" must be a string'""") for name in _TEXT_FIELDS),
        *(_not_a_list(name) for name in _LIST_FIELDS),
        ("coalesce(parsed_id, '') = ''", """'no "id"'"""),
        (
            f"length(parsed_id) > {limits.IDENTIFIER_CHARACTERS}",
            f"'the id is longer than {limits.IDENTIFIER_CHARACTERS} characters'",
        ),
    ]
)
_WARNINGS = dict(
    [
        _unreadable("year", "write it like 2001"),
        _unreadable("date", "write it as YYYY-MM-DD"),
        _unreadable("retracted", "write true or false"),
        *(
            (f"NOT is_text({name})", f"'cannot read the {name}: write a string or a number'")
            for name in DETAILS
        ),
    ]
)


def read_papers(path: Path, progress: Progress = no_progress) -> Iterator[Batch]:
    return _read(path, line_blocks(path, progress), _COLUMNS)


def read_corrections(path: Path, progress: Progress = no_progress) -> Iterator[Batch]:
    """Like `read_papers`, with the fields `deleted` and `merged_into`."""
    columns = _COLUMNS | {
        "deleted": "try_cast(trim(as_text(deleted)) AS BOOLEAN)",
        "merged_into": "nullif(trim(as_text(merged_into)), '')",
    }
    checks = dict(
        [
            _unreadable("deleted", "write true or false"),
            ("NOT is_text(merged_into)", """'"merged_into" must be one id'"""),
        ]
    )
    synonyms = _SYNONYMS | {
        "merged_into": ["merged_into", "mergedinto", "merge_into", "merge_into_id"],
        "retracted": ["retracted", "is_retracted", "isretracted"],
        "deleted": ["deleted", "is_deleted", "isdeleted"],
    }
    return _read(path, line_blocks(path, progress), columns, checks, synonyms)


def read_kept_papers(path: Path, blocks: Iterable[pa.Table] | None = None) -> Iterator[Batch]:
    """Read the records that a snapshot keeps, from a file or from these blocks of its lines."""
    columns = _COLUMNS | {"dump": f"dump::{_DUMP_TYPE}", "merged_ids": "as_text_list(merged_ids)"}
    return _read(path, line_blocks(path, no_progress) if blocks is None else blocks, columns)


def _read(
    path: Path,
    lines: Iterable[pa.Table],
    columns: dict[str, str],
    checks: Mapping[str, str] = {},
    synonyms: Mapping[str, list[str]] = _SYNONYMS,
) -> Iterator[Batch]:
    blocks = read_json_lines(
        path,
        lines,
        fields=pa.schema(
            {name: _WRITTEN_AS[name] for name in (*columns, *_PAGE_FIELDS) if name in _WRITTEN_AS}
        ),
        synonyms=synonyms,
        columns=columns,
        checks=_CHECKS | dict(checks),
        warnings=_WARNINGS,
    )
    for papers, broken, fields, line_counts in blocks:
        line_counts.with_papers.add(str(path))
        batch = Batch(
            str(path), _with_split_lists(papers), broken, unreadable=fields, line_counts=line_counts
        )
        yield with_checked_details(batch)


def _with_split_lists(papers: pa.Table) -> pa.Table:
    """A list that was given as one string is split as a table's cell is."""
    for name in _LIST_FIELDS:
        texts = papers[f"{name}_text"]
        if texts.null_count < len(texts):
            split = authors_of if name == "authors" else items_of
            items = [None if it is None else split(it.strip()) for it in texts.to_pylist()]
            lists = pc.coalesce(pa.array(items, papers[name].type), papers[name])
            papers = papers.set_column(papers.column_names.index(name), name, lists)
    return papers.drop_columns([f"{name}_text" for name in _LIST_FIELDS])
