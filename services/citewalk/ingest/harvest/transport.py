"""One HTTP exchange with a service: within its rate, bounded in size and time, and stoppable."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass

import httpx

from citewalk.ingest.harvest.settings import Settings

KEYLESS_REQUESTS_A_SECOND = 10
KEYED_REQUESTS_A_SECOND = 30
TIMEOUT = httpx.Timeout(30, connect=10)
LONGEST_REPLY_SECONDS = 120
REPLY_BYTES = 128 << 20
HEARTBEAT_SECONDS = 0.1


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes


class Transport:
    """Sends requests to a service one at a time, within its rate.

    `heartbeat` is called often during any wait, and may raise to end it.
    """

    def __init__(
        self,
        url: httpx.URL,
        headers: Mapping[str, str],
        requests_a_second: int,
        heartbeat: Callable[[], None],
        timeout: float | None = None,
    ) -> None:
        self._heartbeat, self._rate = heartbeat, requests_a_second
        self._last_start = -math.inf
        self._ends = deque([-math.inf] * self._rate, maxlen=self._rate)
        self._http = httpx.Client(
            base_url=url,
            headers={"User-Agent": "citewalk", "Accept": "application/json", **headers},
            timeout=timeout or TIMEOUT,
            # A proxy cannot reach this machine's own ports.
            trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),
        )

    @classmethod
    def to_openalex(
        cls, settings: Settings, heartbeat: Callable[[], None], timeout: float | None = None
    ) -> "Transport":
        headers = {"Authorization": f"Bearer {settings.key}"} if settings.key else {}
        rate = KEYED_REQUESTS_A_SECOND if settings.key else KEYLESS_REQUESTS_A_SECOND
        return cls(settings.url, headers, rate, heartbeat, timeout)

    def close(self) -> None:
        self._http.close()

    def request(self, path: str, params: Mapping[str, str]) -> httpx.Request:
        return self._http.build_request("GET", path, params=params)

    def send(self, request: httpx.Request) -> Reply:
        # Counting from the replies keeps to the rate however late a request arrived.
        self._sleep_until(max(self._last_start + 1 / self._rate, self._ends[0] + 1))
        self._last_start = time.monotonic()
        reply = Future[Reply]()
        # A blocked socket cannot be interrupted, so it blocks a thread that may be left behind.
        threading.Thread(target=self._exchange, args=(request, reply), daemon=True).start()
        while not wait([reply], HEARTBEAT_SECONDS).done:
            self._heartbeat()
        self._ends.append(time.monotonic())
        return reply.result()

    def sleep(self, seconds: float) -> None:
        self._sleep_until(time.monotonic() + seconds)

    def _sleep_until(self, moment: float) -> None:
        while (left := moment - time.monotonic()) > 0:
            self._heartbeat()
            time.sleep(min(left, HEARTBEAT_SECONDS))

    def _exchange(self, request: httpx.Request, reply: Future[Reply]) -> None:
        try:
            reply.set_result(self._read(request))
        except Exception as error:  # noqa: BLE001
            reply.set_exception(error)

    def _read(self, request: httpx.Request) -> Reply:
        deadline = time.monotonic() + LONGEST_REPLY_SECONDS
        response, body = self._http.send(request, stream=True), bytearray()
        try:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > REPLY_BYTES:
                    raise httpx.DecodingError("a reply that is too long")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
        finally:
            response.close()
        return Reply(response.status_code, response.headers, bytes(body))
