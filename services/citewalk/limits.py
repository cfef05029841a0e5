"""Bounds on input, set above real use. docs/reference.md lists them."""

SEEDS = 10_000
EXCLUSIONS = 100_000
RESULTS = 1_000
METHODS = 32
IDENTIFIER_CHARACTERS = 1_000
LINE_CHARACTERS = 32 << 20
CONTEXT_CHARACTERS = 50_000
DRAFT_CHARACTERS = 8 << 20
PLACEHOLDERS = 1_000
SUGGESTIONS = 20_000
BIBLIOGRAPHY_BYTES = 64 << 20
BIBLIOGRAPHIES = 100
UPLOAD_BYTES = 8 << 20
ENTRIES = 10_000
FIELD_CHARACTERS = 2_000
ENTRY_AUTHORS = 100
MESSAGE_BYTES = 32 << 20
MESSAGE_VALUES = 5_000_000
"""A nested message counts as ten."""
TASK_BYTES = 15 << 20
"""A request or answer in a queue. RabbitMQ 4 takes 16 MiB unless told otherwise."""
CALLS_A_SECOND = 50
OPEN_CALLS = 2_000
OPEN_BYTES = 192 << 20
"""The memory of a gateway's open requests, past which it takes only small ones."""
WAITING_TASKS = 1_000
WAITING_BYTES = 256 << 20
UNFINISHED_JOBS = 100
JOB_QUERIES = 100_000
JOB_ROWS = 500_000
JOB_PAPERS = 5_000_000
JOBS_PER_PAGE = 200
ENTRIES_A_STEP = 2_000_000
"""The links that one step of a query reads, outside exact mode."""

DEFAULT_DEADLINE_SECONDS = 30.0
LONGEST_DEADLINE_SECONDS = 600.0
