"""SQL macros that normalise titles and identifiers. `stage` defines them for the later steps."""

from citewalk.corpus.lookup import DOI_PREFIX

_OPENALEX = r"^(?:(?:https?://)?(?:api\.)?openalex\.org/(?:works/)?|openalex:)(w\d+)/?$"
_ARXIV = (
    r"^(?:arxiv:\s*|\S*arxiv\.org/(?:abs|pdf)/|10\.48550/arxiv\.)?(\d\d[01]\d\.\d{4,5}"
    r"|(?:[a-z]+-[a-z]+|math|cs|physics|nlin)(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?$"
)
_WHOLE_ARXIV = (
    r"^(?:arxiv:\s*|.*arxiv\.org/(?:abs|pdf)/|(?:doi:)?10\.48550/arxiv\.)?"
    r"(\d\d[01]\d\.\d{4,5}|(?:cs|[a-z-]{4,8})(?:\.[a-z]{2})?/\d{7})(?:v\d+)?$"
)
_PMID = r"^(?:pmid:?\s*|\S*pubmed[a-z.]*/)0*([1-9]\d*)/?$"

MACROS = rf"""
    CREATE OR REPLACE TEMP MACRO folded(text) AS trim(regexp_replace(
        replace(strip_accents(lower(text)), 'ß', 'ss'), '[^\pL\pN+#]+', ' ', 'g'
    ));
    -- Of a folded title. `strlen` counts bytes, so that a script without spaces can qualify.
    CREATE OR REPLACE TEMP MACRO is_distinctive(words, letters) AS
        len(string_split(words, ' ')) >= 4 AND length(letters) >= 16 OR strlen(letters) >= 30;
    CREATE OR REPLACE TEMP MACRO bare_arxiv(text) AS nullif(regexp_replace(
        regexp_replace(lower(trim(text)), '^(arxiv:\s*|.*arxiv\.org/abs/)|v\d+$', '', 'g'),
        '\.[a-z]{{2}}/', '/'
    ), '');
    -- Trimming is slow, and most texts start with a plain letter.
    CREATE OR REPLACE TEMP MACRO has_text(text) AS
        IF(text >= '!' AND text < '~', true, trim(text) != '');
    -- The patterns below are slow, and these tests spare most identifiers from them.
    CREATE OR REPLACE TEMP MACRO is_bare_id(id) AS
        NOT (contains(id, ':') OR contains(id, '/') OR contains(id, '.') OR contains(id, ' '));
    CREATE OR REPLACE TEMP MACRO may_be_arxiv(text) AS NOT is_bare_id(text) AND (
        NOT starts_with(text, '10.') OR contains(lower(text), 'arxiv')
    );
    CREATE OR REPLACE TEMP MACRO arxiv_in(text) AS IF(may_be_arxiv(text), nullif(regexp_replace(
        regexp_extract(lower(trim(text)), '{_WHOLE_ARXIV}', 1), '\.[a-z]{{2}}/', '/'
    ), ''), NULL);
    CREATE OR REPLACE TEMP MACRO bare_doi(text) AS
        nullif(regexp_replace(lower(trim(text)), '{DOI_PREFIX}', ''), '');
    CREATE OR REPLACE TEMP MACRO bare_pmid(text) AS
        nullif(regexp_extract(text, '([1-9]\d*)\W*$', 1), '');
    CREATE OR REPLACE TEMP MACRO in_id(id, scheme) AS
        IF(starts_with(id, scheme), nullif(lower(id[length(scheme) + 1:]), ''), NULL);
    -- An identifier of a known kind gets one spelling, and any other id stays as it is.
    CREATE OR REPLACE TEMP MACRO normal_id_of(id, lowered, bare) AS CASE
        WHEN regexp_matches(lowered, '{_OPENALEX}')
            THEN upper(regexp_extract(lowered, '{_OPENALEX}', 1))
        WHEN regexp_matches(bare, '{_ARXIV}')
            THEN 'arxiv:' || regexp_replace(regexp_extract(bare, '{_ARXIV}', 1), '\.[a-z]+/', '/')
        WHEN regexp_matches(lowered, '{_PMID}') THEN 'pmid:' || regexp_extract(id, '([1-9]\d*)', 1)
        WHEN regexp_matches(bare, '^10\.[\d.]+/\S+$') OR starts_with(lowered, 'doi:')
            THEN 'doi:' || bare
        -- A formatted reference that gives its DOI.
        WHEN regexp_matches(id, '\s.*\b10\.\d{{4,9}}/\S')
            THEN 'doi:' || rtrim(regexp_extract(lowered, '\b10\.\d{{4,9}}/\S+'), '.,;')
        ELSE id
    END;
    CREATE OR REPLACE TEMP MACRO normal_id(id) AS CASE
        WHEN is_bare_id(id) THEN id
        WHEN starts_with(id, 'doi:10.') AND NOT (contains(id, '%') OR contains(lower(id), 'arxiv'))
            AND NOT contains(lower(id), 'pubmed') THEN lower(id)
        ELSE normal_id_of(
            id, lower(id), regexp_replace(replace(lower(id), '%2f', '/'), '{DOI_PREFIX}', '')
        )
    END;
    CREATE OR REPLACE TEMP MACRO work_number(id) AS
        try_cast(regexp_extract(normal_id(id), '^W([1-9]\d*)$', 1) AS UBIGINT)
"""
