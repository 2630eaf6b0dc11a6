"""Sends prompts to a Messages API endpoint. The SDKs take seconds to import, so they load on the first call."""

import email.utils
import ipaddress
import json
import logging
import math
import os
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from librarian.features.llm.exchanges import Exchanges
from librarian.features.llm.failure import Unavailable, Unusable
from librarian.features.llm.spending import Spending
from librarian.model.reply import Row
from librarian.settings import ANTHROPIC_URL, Llm
from librarian.text import printable

ATTEMPTS = 4  # Requests for one prompt, whatever goes wrong with them.
LONGEST_WAIT_SECONDS = 60  # Rate limits are by the minute. A longer `retry-after` ends the run, which resumes later.
_FIRST_WAIT_SECONDS = 0.5  # As in the SDK. It doubles with each attempt.
_HIDDEN_TOKENS = 1_000  # An endpoint adds its own words on tools to a prompt: some hundreds of tokens.
_CAUSE_CHARACTERS = 200
_ENVIRONMENT = threading.Lock()
_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def api_key(settings: Llm) -> str:
    """Anthropic's key is never sent to another endpoint."""
    if settings.base_url.rstrip("/") != ANTHROPIC_URL:
        key = settings.api_key.strip() or "no-key-is-set"  # A local server needs none, but the SDK does.
    elif not (key := (settings.api_key or os.environ.get("ANTHROPIC_API_KEY", "")).strip()):
        raise Unavailable("The LLM is on, but has no key", "Set llm.api_key or ANTHROPIC_API_KEY")
    if not (key.isascii() and key.isprintable()):
        raise Unavailable("The API key has characters that are not valid in an HTTP header", "Check llm.api_key")
    return key


@contextmanager
def _sdk_variables_hidden() -> Iterator[None]:
    """The SDK takes headers, tracing and logging from the environment, whatever arguments it is given."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("ANTHROPIC_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


class Endpoint:
    def __init__(self, settings: Llm, spending: Spending) -> None:
        self._spending, self._timeout = spending, settings.timeout_seconds
        with _ENVIRONMENT:
            self._key = api_key(settings)
        address = urlsplit(settings.base_url)
        self._provider = address.netloc.rpartition("@")[2]
        with _ENVIRONMENT, _sdk_variables_hidden():
            import anthropic
            import instructor.v2.providers.anthropic.handlers  # noqa: F401 (threads would race to register them)

            # A redirect would take the code elsewhere, and a proxy cannot reach this machine's own server.
            http = anthropic.DefaultHttpxClient(follow_redirects=False, trust_env=not _is_local(address.hostname))
            self._sdk = anthropic.Anthropic(
                api_key=self._key,
                base_url=settings.base_url,
                timeout=settings.timeout_seconds,
                max_retries=0,  # Each attempt must be paid for and recorded, so they are made here.
                open_telemetry=False,
                http_client=http,
            )
        logging.getLogger("instructor").setLevel(logging.CRITICAL)  # It logs what it then raises.

    def close(self) -> None:
        self._sdk.close()

    def send(
        self, exchanges: Exchanges, model: str, system: str, user: str, reply: type[BaseModel], max_tokens: int
    ) -> None:
        """Returns once `exchanges` holds a reply that fits the schema."""
        import instructor
        from instructor.core import InstructorRetryException

        attempts = iter(range(ATTEMPTS))
        create = instructor.patch(
            create=partial(self._create, exchanges, attempts),
            mode=instructor.Mode.TOOLS,
            provider=instructor.Provider.ANTHROPIC,
        )
        try:
            create(
                response_model=reply,
                model=model,
                max_tokens=max_tokens,
                # The tool's schema and the instructions are the same in every call, so the cache's mark follows them.
                system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                messages=[{"role": "user", "content": user}],
                max_retries=1,  # It tells the model what was wrong. One that fails again will not learn.
                strict=False,
            )
        except InstructorRetryException as error:
            cause = error.__cause__
            if cause and not isinstance(cause, ValueError):  # Validation errors are ValueErrors.
                raise cause from None
            raise Unusable(f"The replies of {model} did not fit the schema") from error

    def _create(self, exchanges: Exchanges, attempts: Iterator[int], /, **request: Any) -> Any:
        failure: Unavailable = Unusable(f"The replies of {request['model']} did not fit the schema")
        wait, was_cut_off = 0.0, False
        for attempt in attempts:
            time.sleep(wait)
            try:
                response = self._attempt(exchanges, request)
            except _Failed as failed:
                backoff = _FIRST_WAIT_SECONDS * 2**attempt * random.uniform(0.75, 1)
                failure, wait = failed.failure, backoff if failed.wait is None else failed.wait
                if "tool_choice" in failure.cause and request["tool_choice"]["type"] != "auto":
                    request["tool_choice"], wait = {"type": "auto"}, 0  # Some models cannot be made to call a tool.
                elif wait > LONGEST_WAIT_SECONDS:
                    break
                continue
            if response.stop_reason == "refusal":
                raise Unusable(f"{request['model']} refused to answer")
            if _outcome(response.stop_reason) == "answered":
                return response
            failure, wait = Unusable(f"The replies of {request['model']} were cut off"), 0
            if was_cut_off:
                break
            request["max_tokens"], was_cut_off = 2 * request["max_tokens"], True
        raise failure

    def _attempt(self, exchanges: Exchanges, request: Row) -> Any:
        import anthropic

        # No tokenizer makes more tokens than there are bytes.
        most = len(json.dumps(request, ensure_ascii=False).encode()) + _HIDDEN_TOKENS + request["max_tokens"]
        with self._spending.reserve(most) as charge:
            try:
                response = self._sdk.messages.create(**request)
                body = _as_message(response)
            except (anthropic.APIError, ValueError) as error:
                failed = self._failed(error)
                charge.tokens = charge.tokens if failed.may_be_billed else 0
                exchanges.record(self._provider, request, None, failed.failure.cause, charge.tokens)
                raise failed from None
            charge.tokens = _tokens_used(body) or most
            exchanges.record(self._provider, request, body, _outcome(response.stop_reason), charge.tokens)
        return response

    def _failed(self, error: Exception) -> "_Failed":
        import anthropic
        import httpx2

        check, later = "Check llm.base_url", "Try again later"
        if isinstance(error, anthropic.APIStatusError):
            status, said = error.status_code, error.message.replace(self._key, "[key]")
            cause = f"{self._provider} answered {status}: {printable(said[:_CAUSE_CHARACTERS])}"
            if status in (408, 409, 429) or status >= 500:
                return _Failed(Unavailable(cause, later), _retry_after(error.response.headers.get("retry-after", "")))
            if status == 413 or (status == 400 and any(word in said for word in ("too long", "context"))):
                return _Failed(Unusable(cause), math.inf)
            return _Failed(Unavailable(cause, "Check llm.base_url, llm.api_key and the models' names"), math.inf)
        if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
            return _Failed(Unavailable(f"{self._provider} cannot be reached", check))
        if isinstance(error, anthropic.APITimeoutError):
            cause = f"{self._provider} did not answer within {self._timeout} s"
            return _Failed(Unavailable(cause, f"{later}, or raise llm.timeout_seconds"), may_be_billed=True)
        return _Failed(Unavailable(f"{self._provider} did not send a whole message", check), may_be_billed=True)


class _Failed(Exception):
    """One attempt. `wait` is the time until another may be made, where that is known."""

    def __init__(self, failure: Unavailable, wait: float | None = None, may_be_billed: bool = False) -> None:
        self.failure, self.wait, self.may_be_billed = failure, wait, may_be_billed


def _as_message(response: Any) -> Row:
    """The SDK passes on whatever came with status 200, such as a proxy's web page."""
    body = response.to_dict(mode="json", warnings=False) if isinstance(response, BaseModel) else {}  # type: ignore[attr-defined]
    blocks = body.get("content")
    if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
        raise ValueError("not a message")
    return body


def _outcome(stop_reason: str | None) -> str:
    outcomes = {"refusal": "refused", "max_tokens": "cut off", "model_context_window_exceeded": "cut off"}
    return outcomes.get(stop_reason or "", "answered")


def _tokens_used(body: Row) -> int:
    usage = body.get("usage")
    counts = [usage.get(name) for name in _USAGE] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int) and count > 0)


def _retry_after(header: str) -> float | None:
    """It holds seconds, or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, email.utils.parsedate_to_datetime(header).timestamp() - time.time())
    return None


def _is_local(host: str | None) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"
