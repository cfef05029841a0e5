"""The one request that a harvest makes of Semantic Scholar: a list of citations with sentences."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

import httpx
import msgspec
from msgspec import Struct, field
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from citewalk.core.errors import InvalidInputError, UnavailableError
from citewalk.core.progress import Progress
from citewalk.ingest.harvest.refusals import Refusal, RejectedError, StoppedError, without_key
from citewalk.ingest.harvest.settings import SEMANTIC_SCHOLAR_KEY, SemanticScholarSettings
from citewalk.ingest.harvest.transport import Transport
from citewalk.ingest.harvest.works import ARXIV_DOI_PREFIX, Work
from citewalk.ingest.values import Scalar, arxiv_of, doi_of, pmid_of, text_of

Direction = Literal["references", "citations"]

REQUESTS_A_SECOND = 1
LIST_SIZE = 1000
ATTEMPTS = 3
RATE_ATTEMPTS = 7
"""Those without a key share one rate, so a 429 is common. Doubling waits add up to a minute."""
LONGEST_WAIT = 60
MOST_WAITING = 300
"""In seconds, over a whole run."""
KEY_PAGE = "semanticscholar.org/product/api"


@dataclass(frozen=True)
class Citation:
    """An item of a work's list."""

    other: list[str]
    """The identifiers of the paper at its other end, spelled as the cache has them."""
    sentences: list[str]


class _PassingError(Exception):
    """A failure that a wait may cure. Without a `refusal` it is the network's."""

    def __init__(self, fault: Refusal | str) -> None:
        super().__init__(str(fault))
        self.refusal = fault if isinstance(fault, Refusal) else None
        self.is_rate = bool(self.refusal and self.refusal.status == 429)


def paper_name(work: Work) -> str:
    """What Semantic Scholar calls the work. Empty if it has no identifier that would do."""
    entry = work.as_entry()
    doi = "" if entry.doi.startswith(ARXIV_DOI_PREFIX) else entry.doi
    named = {"DOI": doi, "ARXIV": entry.arxiv, "PMID": entry.pmid}
    # A name is part of the path, in which a dot between slashes would lead elsewhere.
    usable = (
        f"{kind}:{value}"
        for kind, value in named.items()
        if 0 < len(value) <= 300
        and value.isprintable()
        and {".", ".."}.isdisjoint(value.split("/"))
    )
    return next(usable, "")


class SemanticScholar:
    """The Graph API, at one request a second.

    Raises `RejectedError` if one request fails, and `StoppedError` if all would.
    """

    def __init__(self, settings: SemanticScholarSettings, progress: Progress) -> None:
        self._settings, self._progress = settings, progress
        self._step: tuple[str, float | None] = ("Asking Semantic Scholar", None)
        self._waited = 0.0
        self._transport = Transport(
            settings.url,
            {"x-api-key": settings.key} if settings.key else {},
            REQUESTS_A_SECOND,
            lambda: progress(*self._step),
        )

    def close(self) -> None:
        self._transport.close()

    def report(self, step: str, share: float | None) -> None:
        """Tell of progress, now and again during every wait, so that a front can end the wait."""
        self._step = (step, share)
        self._progress(step, share)

    def citations(self, name: str, direction: Direction) -> list[Citation] | None:
        """The first page of a list. None if the paper is unknown or its publisher withholds it."""
        request = self._transport.request(
            f"graph/v1/paper/{quote(name, safe=':/')}/{direction}",
            {"fields": "contexts,externalIds", "limit": str(LIST_SIZE)},
        )
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingError),
            stop=self._gives_up,
            wait=_wait,
            before_sleep=self._before_waiting,
            sleep=self._transport.sleep,
            reraise=True,
        )
        try:
            return retrying.wraps(self._attempt)(request)
        except _PassingError as error:
            raise self._lasting(error) from None

    def _attempt(self, request: httpx.Request) -> list[Citation] | None:
        key = self._settings.key
        try:
            reply = self._transport.send(request)
        except httpx.TimeoutException:
            raise _PassingError("no reply in time") from None
        except httpx.HTTPError as error:
            raise _PassingError(without_key(str(error), key) or "the connection failed") from None
        if reply.status == 200:
            try:
                return _parsed(reply.body)
            except (ValueError, RecursionError):
                raise RejectedError("a malformed reply") from None
        if reply.status == 404:
            return None
        refusal = Refusal.read(reply, key)
        if reply.status in (401, 403):
            message = (
                f"refused your key ({refusal}). Check {SEMANTIC_SCHOLAR_KEY}, or clear it."
                if key
                else f"wants a key ({refusal}). {_GET_A_KEY}"
            )
            raise StoppedError(InvalidInputError(f"Semantic Scholar {message}"))
        if reply.status == 429 or reply.status >= 500:
            raise _PassingError(refusal)
        raise RejectedError(str(refusal))

    def _gives_up(self, state: RetryCallState) -> bool:
        attempts = RATE_ATTEMPTS if _failure(state).is_rate else ATTEMPTS
        longest = min(LONGEST_WAIT, MOST_WAITING - self._waited)
        return state.attempt_number >= attempts or _wait(state) > longest

    def _before_waiting(self, state: RetryCallState) -> None:
        self._waited += _wait(state)
        self.report(f"Waiting for Semantic Scholar ({_failure(state)})", self._step[1])

    def _lasting(self, error: _PassingError) -> Exception:
        if error.is_rate:
            sooner = "" if self._settings.key else f" {_GET_A_KEY}"
            message = f"is limiting your requests ({error}).{sooner}"
        elif not error.refusal or error.refusal.retry_after:
            message = f"at {self._settings.url.host} is not answering ({error})."
        else:
            # It may be only this paper's list that the server cannot make.
            return RejectedError(str(error))
        return StoppedError(UnavailableError(f"Semantic Scholar {message}"))


_GET_A_KEY = f"Put a free key from {KEY_PAGE} in {SEMANTIC_SCHOLAR_KEY}."


def _failure(state: RetryCallState) -> _PassingError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, _PassingError)
    return error


def _wait(state: RetryCallState) -> float:
    refusal = _failure(state).refusal
    return max(2.0 ** (state.attempt_number - 1), (refusal.retry_after if refusal else 0) or 0)


class _Ids(Struct, gc=False):
    doi: Scalar = field(default=None, name="DOI")
    arxiv: Scalar = field(default=None, name="ArXiv")
    pmid: Scalar = field(default=None, name="PubMed")
    mag: Scalar = field(default=None, name="MAG")

    def spelled(self) -> list[str]:
        """OpenAlex kept the numbers of the Microsoft Academic Graph as its own."""
        named = {
            "doi:": doi_of(text_of(self.doi)),
            "arxiv:": arxiv_of(text_of(self.arxiv)),
            "pmid:": pmid_of(self.pmid),
            "W": text_of(self.mag),
        }
        return [prefix + value.lower() for prefix, value in named.items() if value]


class _Paper(Struct, gc=False, rename="camel"):
    external_ids: _Ids | None = None


class _Item(Struct, gc=False, rename="camel"):
    contexts: list[str | None] | None = None
    citing_paper: _Paper | None = None
    cited_paper: _Paper | None = None


class _Page(Struct):
    data: list[_Item | None] | None


def _parsed(body: bytes) -> list[Citation] | None:
    if (items := msgspec.json.decode(body, type=_Page).data) is None:
        return None
    return [
        Citation(names, list(filter(None, item.contexts)))
        for item in items[:LIST_SIZE]
        if item and item.contexts
        if (paper := item.citing_paper or item.cited_paper) and paper.external_ids
        if (names := paper.external_ids.spelled())
    ]
