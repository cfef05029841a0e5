"""Every operation that answers from a snapshot, declared once.

The Python API, the gRPC client, the gateway, the workers and the page's routes are all made from
this table. Functions are named rather than imported, so reading it loads no corpus and no method.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from citewalk.operations.messages import audit, catalog, cite, describe, links, recommend, screen

if TYPE_CHECKING:
    from citewalk._native import Deadline
    from citewalk.corpus.snapshot import Snapshot
    from citewalk.methods.base import Family

Request = TypeVar("Request")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Operation(Generic[Request, Result]):
    name: str
    """Of its RPC and its route on the page. The proto has `{name}Request` and `{name}Response`."""
    request: type[Request]
    result: type[Result]
    function: str
    """As "module:name" in this folder. It takes a snapshot, the request and a deadline."""
    queue: str = "catalog"
    """The family whose workers answer, or a function that picks one for a request."""
    has_rpc: bool = True

    @property
    def task(self) -> str:
        """Its name in the queues, on which services of different releases must agree."""
        return f"citewalk.{self.name.lower()}"

    def load(self) -> "Callable[[Snapshot, Request, Deadline], Result]":
        """Import its function."""
        return cast("Callable[..., Result]", _load(self.function))

    def run(self, snapshot: "Snapshot", request: Request, deadline: "Deadline") -> Result:
        return self.load()(snapshot, request, deadline)

    def family(self, request: Request) -> "Family":
        """Raises InvalidInputError if the request names a method or parameter that is unknown."""
        return cast("Family", _load(self.queue)(request) if ":" in self.queue else self.queue)


RECOMMEND = Operation(
    "Recommend",
    recommend.RecommendRequest,
    recommend.Comparison,
    "recommend:recommend",
    queue="families:of_first_list",
)
CITE = Operation("Cite", cite.CiteRequest, cite.Citations, "cite:cite", queue="families:of_cite")
AUDIT = Operation("Audit", audit.AuditRequest, audit.Audit, "audit:audit", queue="fusion")
SCREEN = Operation(
    "Screen", screen.ScreenRequest, screen.Screening, "screen:screen", queue="fusion"
)
LINKS = Operation("Links", links.LinksRequest, links.Links, "links:links", queue="fusion")
RESOLVE = Operation("Resolve", catalog.ResolveRequest, catalog.Resolution, "resolve:resolve")
SEARCH = Operation("Search", catalog.SearchRequest, catalog.SearchResult, "search:search")
DESCRIBE = Operation("Describe", describe.DescribeRequest, describe.Description, "describe:detail")
EXPORT = Operation("Export", catalog.ExportRequest, catalog.Export, "export:export_papers")
OVERVIEW = Operation("Overview", type(None), catalog.Overview, "overview:overview", has_rpc=False)

OPERATIONS: list[Operation[Any, Any]] = [it for it in globals().values() if type(it) is Operation]
"""Those above, so that declaring one is enough."""


def _load(function: str) -> Any:
    return resolve_name(f"{__package__}.{function}")
