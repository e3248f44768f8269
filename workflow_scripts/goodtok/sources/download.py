"""One HTTP download: resumed, retried, verified, and named only when whole."""

import logging
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
import tenacity
from filelock import FileLock
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from goodtok.errors import InputError
from goodtok.files import file_digest
from goodtok.progress import Progress
from goodtok.slots import claimed
from goodtok.version import __version__

log = logging.getLogger(__name__)

TRIES_WITHOUT_PROGRESS = 6
FIRST_WAIT_SECONDS = 2.0
TIMEOUT_SECONDS, SHORT_TIMEOUT_SECONDS = 60, 15
RETRIED_STATUSES = (408, 416, 429)
# Wikimedia blocks an address that opens more.
CONNECTIONS_PER_HOST = 3
LONGEST_WAIT_SECONDS = 3600


class NotFoundError(InputError):
    pass


class Checksum(NamedTuple):
    algorithm: str
    value: str
    # For a pin: what the study got before there was one, and what to do about a file that is neither.
    earlier: str | None = None
    remedy: str = ""


def verify(path: Path, checksum: Checksum | None, origin: str | None = None) -> None:
    if checksum and (found := file_digest(path, checksum.algorithm)) not in (
        checksum.value,
        checksum.earlier,
    ):
        raise InputError(
            f"{origin or path}: the {checksum.algorithm} checksum is {found}, expected {checksum.value}"
            f"{checksum.remedy}"
        )


def user_agent(contact: str | None, library: str = f"requests/{requests.__version__}") -> str:
    """In the form of Wikimedia's policy: client/version (contact) library/version."""
    about = contact or "research workflow; its operator set no contact"
    return f"goodtok-bot/{__version__} ({about}) {library}"


def connection(url: str) -> AbstractContextManager[object]:
    return claimed(f"connection to {urlsplit(url).netloc}", list(map(str, range(CONNECTIONS_PER_HOST))))


def look_at(url: str, contact: str | None, is_page: bool = False) -> str:
    """One short try. Gives the text of a page, and reads nothing of a file."""
    headers = {"User-Agent": user_agent(contact)}
    try:
        with (
            connection(url),
            requests.get(url, headers=headers, stream=True, timeout=SHORT_TIMEOUT_SECONDS) as response,
        ):
            _check_status(url, response, is_page)
            return response.text if is_page else ""
    except requests.HTTPError as error:
        raise InputError(f"{url}: {str(error).partition(' for url')[0]}") from None
    except requests.RequestException as error:
        raise InputError(f"{url} does not answer ({type(error).__name__})") from None


def download(url: str, path: Path, checksum: Checksum | None = None, contact: str | None = None) -> str:
    """Returns the URL that the file came from, which is an earlier one if it was there already."""
    origin = path.with_name(f"{path.name}.url")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f"{path.name}.lock")):
        if path.exists():
            verify(path, checksum, f"{path} (delete it to download it again)")
            earlier = origin.read_text() if origin.exists() else url
            if earlier != url and not checksum:
                log.warning("keeping %s, which came from %s; delete it to download %s", path, earlier, url)
            return earlier
        transfer = _Transfer(url, path, user_agent(contact))
        with connection(url):
            transfer.complete()
        try:
            verify(transfer.partial, checksum, url)
            origin.write_text(url)
            transfer.partial.replace(path)
        finally:
            transfer.discard()
        return url


class _Transfer:
    def __init__(self, url: str, path: Path, agent: str) -> None:
        self.url, self.agent = url, agent
        self.partial = path.with_name(f"{path.name}.partial")
        # The server's name for the version that `partial` is a part of.
        self.validator = path.with_name(f"{path.name}.validator")
        self.furthest, self.failures = self.size(), 0

    def size(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def discard(self) -> None:
        self.partial.unlink(missing_ok=True)
        self.validator.unlink(missing_ok=True)

    def complete(self) -> None:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(requests.RequestException),
            after=self._count_failure,
            stop=lambda _: self.failures >= TRIES_WITHOUT_PROGRESS,
            wait=lambda state: max(FIRST_WAIT_SECONDS * 2 ** (self.failures - 1), self._asked_to_wait(state)),
            before_sleep=tenacity.before_sleep_log(log, logging.INFO),
            reraise=True,
        )
        try:
            retrying(self._request_rest)
        except requests.RequestException as error:
            raise InputError(f"{self.url}: gave up after {self.failures} tries: {error}") from None

    def _asked_to_wait(self, state: tenacity.RetryCallState) -> float:
        response = getattr(state.outcome and state.outcome.exception(), "response", None)
        try:
            seconds = Retry().parse_retry_after("" if response is None else response.headers["Retry-After"])
        except (KeyError, InvalidHeader):
            return 0
        if seconds > LONGEST_WAIT_SECONDS:
            raise InputError(f"{self.url}: the server asks for a pause of over an hour; try again later")
        return seconds

    def _count_failure(self, _: tenacity.RetryCallState) -> None:
        self.failures = 1 if self.size() > self.furthest else self.failures + 1
        self.furthest = max(self.furthest, self.size())

    def _request_rest(self) -> None:
        # Byte ranges only make sense on the bytes as they are stored.
        headers = {"User-Agent": self.agent, "Accept-Encoding": "identity"}
        if self.size() and self.validator.exists() and (version := self.validator.read_text()):
            headers |= {"Range": f"bytes={self.size()}-", "If-Range": version}
        with requests.get(self.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if response.status_code == 416:
                self.discard()
            _check_status(self.url, response)
            if response.status_code != 206:
                self.discard()
                self.validator.write_text(
                    response.headers.get("ETag") or response.headers.get("Last-Modified", "")
                )
            length = int(response.headers.get("Content-Length", 0))
            total = self.size() + length if length else None
            with self.partial.open("ab") as file, Progress("byte", total, self.size()) as progress:
                for chunk in response.iter_content(2**16):
                    file.write(chunk)
                    progress.tick(len(chunk))


def _check_status(url: str, response: requests.Response, is_page: bool = False) -> None:
    status = response.status_code
    if 400 <= status < 500 and status not in RETRIED_STATUSES:
        fault = NotFoundError if status in (404, 410) else InputError
        raise fault(f"{url}: the server answered {status} {response.reason}")
    response.raise_for_status()
    if not is_page and response.headers.get("Content-Type", "").startswith("text/html"):
        raise InputError(f"{url} gave a web page, not the file; the address may have moved")
