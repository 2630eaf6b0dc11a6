"""Downloads a library document. Only a user's command does this, never a build or an agent's tool."""

import http.client
import urllib.error
import urllib.request
from urllib.parse import quote, urlsplit

from librarian.errors import BadInput
from librarian.store.library_file.content import MOST_BYTES
from librarian.waiting import StillRunning, within

SECONDS = 60  # For all of it, so that a server cannot hold the command by sending slowly.
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md"}


class _WebOnly(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        if not is_web_address(newurl):
            raise urllib.error.URLError("it redirects to something other than HTTP")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def is_web_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def fetch(url: str) -> tuple[bytes, str]:
    """Its content, and a file name that tells its format."""
    if not is_web_address(url):
        raise BadInput(f"{url} is not an http or https address")
    try:
        return within(SECONDS, lambda: _download(url))
    except (StillRunning, TimeoutError):
        raise BadInput(f"{url} was not fetched within {SECONDS} s") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.reason if type(error) is urllib.error.URLError else error
        raise BadInput(f"{url} cannot be fetched: {cause}") from error


def _download(url: str) -> tuple[bytes, str]:
    request = urllib.request.Request(quote(url, safe="%/:?#[]@!$&'()*+,;="), headers={"User-Agent": "Librarian"})
    with urllib.request.build_opener(_WebOnly).open(request, timeout=SECONDS) as response:
        promised = response.length or 0
        data = b"" if promised > MOST_BYTES else response.read(MOST_BYTES + 1)
        if max(promised, len(data)) > MOST_BYTES:
            raise ValueError(f"it is over {MOST_BYTES:,} bytes")
        if len(data) < promised:
            raise ValueError(f"the server sent {len(data):,} of {promised:,} bytes")
        return data, urlsplit(response.url).path + _SUFFIXES.get(response.headers.get_content_type(), "")
