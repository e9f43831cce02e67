"""Requests to publishers: verified, tried again after a passing fault, and with each failure put in words."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from importlib.metadata import version
from typing import TypeVar

import httpx
import tenacity

from westphalia.errors import WestphaliaError
from westphalia.ingest.certificates import Trust, refusal

T = TypeVar("T")
ATTEMPTS = 3
GLANCE_BYTES = 4 * 2**20
"""As much as is read of a listing or a certificate."""
ABSENT = {httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND, httpx.codes.GONE}
"""Some servers answer 403 for a file that they do not have."""


class Web:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout

    def get(self, url: str, receive: Callable[[httpx.Response], T], headers: Mapping[str, str] | None = None) -> T:
        """What `receive` makes of the streamed answer. Any failure is a `WestphaliaError` with the bare cause."""
        return self._persist(partial(self._get_completing_chains, url, receive, headers or {}))

    def glance(self, url: str) -> bytes:
        """The beginning of the answer, or nothing if the server has no such file."""
        return self.get(url, _beginning)

    def _persist(self, request: Callable[[], T]) -> T:
        retrying = tenacity.Retrying(
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_pause,
            retry=tenacity.retry_if_exception(_may_pass),
            reraise=True,
        )
        try:
            return retrying(request)
        except httpx.HTTPStatusError as error:
            raise WestphaliaError(f"HTTP {error.response.status_code}") from None
        except httpx.TimeoutException:
            raise WestphaliaError(f"no answer in {self._timeout:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise WestphaliaError(str(error) or type(error).__name__) from None

    @cached_property
    def _trust(self) -> Trust:
        return Trust(self._timeout)

    def _get_completing_chains(self, url: str, receive: Callable[[httpx.Response], T], headers: Mapping[str, str]) -> T:
        """A redirect may lead to another server whose chain has a gap. Each is completed once at most."""
        while True:
            try:
                return self._get_once(url, receive, headers)
            except httpx.ConnectError as error:
                if not (refused := refusal(error)):
                    raise
                self._trust.complete(error.request.url, refused, self._get_issuer)

    def _get_issuer(self, url: str) -> bytes:
        return self._persist(partial(self._get_once, url, _beginning, {}))

    def _get_once(self, url: str, receive: Callable[[httpx.Response], T], headers: Mapping[str, str]) -> T:
        headers = {"user-agent": f"westphalia/{version('westphalia')}", **headers}
        with httpx.stream(
            "GET", url, headers=headers, timeout=self._timeout, follow_redirects=True, verify=self._trust.context
        ) as response:
            return receive(response)


def _beginning(response: httpx.Response) -> bytes:
    if response.status_code in ABSENT:
        return b""
    return next(response.raise_for_status().iter_bytes(GLANCE_BYTES), b"")


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return isinstance(error, httpx.TransportError)


def _pause(state: tenacity.RetryCallState) -> float:
    """What the publisher asks for, up to a minute; otherwise half a second, doubling."""
    error = state.outcome.exception() if state.outcome else None
    asked = error.response.headers.get("retry-after", "") if isinstance(error, httpx.HTTPStatusError) else ""
    return min(float(asked), 60) if asked.isdecimal() else 0.25 * 2**state.attempt_number
