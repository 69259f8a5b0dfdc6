"""Records the outcome of every attempt at a task, for Turnout.

Import this module where the Celery app is made. TURNOUT_OUTCOMES is the router's URL, or a folder.
This is one file, so that it can also be copied beside the app.
"""
from __future__ import annotations

import atexit
import contextlib
import json
import logging
import os
import re
import secrets
import ssl
import threading
import time
from datetime import datetime, timedelta, timezone
from http.client import HTTPConnection, HTTPSConnection
from typing import Any, Callable
from urllib.parse import urlencode, urlsplit

from celery import signals, states
from kombu.transport import virtual

_QUEUE_HEADER = "turnout_queue"

_log = logging.getLogger(__name__)
_warned: set[str] = set()
_running = threading.local()
_cleaned: dict[str, str] = {}
# One for each process, since a thread does not survive a fork.
_posters: dict[int, _Poster] = {}


def effect(kind: str, /, **fields: object) -> None:
    """Notes an email, webhook or follow-up task that the running attempt has just sent.

    It counts even if the attempt then fails. Effects with one idempotency_key count once.
    """
    effects = getattr(_running, "effects", None)
    if effects is not None:
        try:
            effects.append(json.loads(json.dumps({**fields, "type": kind}, default=str)))
        except Exception:  # a value that JSON cannot hold must not fail the task
            effects.append({"type": str(kind)})


def _begin(task: Any, **_: object) -> None:
    # An eager call is part of whatever called it; no queue delivered it.
    if not task.request.is_eager:
        task.request.turnout_started = (time.perf_counter(), time.thread_time())
        _running.effects = []


def _end(task: Any, state: str, retval: object, **_: object) -> None:
    started = getattr(task.request, "turnout_started", None)
    if started is None:
        return
    effects, _running.effects = _running.effects, None
    outcome = _outcome(state, retval)
    error = getattr(retval, "exc", None) or retval
    _report(task.name, task.request, outcome, None if outcome == "success" else type(error).__name__, {
        "duration_ms": round((time.perf_counter() - started[0]) * 1000, 3),
        "cpu_ms": round((time.thread_time() - started[1]) * 1000, 3),
        **({"effects": effects} if effects else {}),
    })


def _revoked(sender: Any, request: Any, expired: bool, **_: object) -> None:
    """The worker discards the task, so no attempt ends."""
    _report(sender.name, request, "failed", "Expired" if expired else "Revoked", {})


def _report(job_type: str, request: Any, outcome: str, error_type: str | None, more: dict[str, object]) -> None:
    routing_key = (request.delivery_info or {}).get("routing_key") or "celery"
    queue = getattr(request, _QUEUE_HEADER, None) or (request.headers or {}).get(_QUEUE_HEADER) or routing_key
    optional = {
        "version": _variable("TURNOUT_VERSION"),
        # Shows Turnout a worker that reads the shadow's queue, and so does everything twice.
        "live_queue": None if os.environ.get("TURNOUT_INERT") == "true" else queue,
    }
    try:
        line = json.dumps({
            "message_id": request.id,
            "job_type": job_type,
            "attempt": request.retries + 1,
            # Two deliveries of one message can agree in everything else.
            "attempt_nonce": secrets.token_hex(8),
            "trace_id": _trace_id(request),
            "outcome": outcome,
            "error_type": error_type,
            "time": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),
            **more,
            **{name: value for name, value in optional.items() if value},
        }).encode() + b"\n"
        place = _variable("TURNOUT_OUTCOMES") or "log/turnout"
        if "://" in place:
            _poster(place).add(queue, line)
        else:
            _append(os.path.join(place, re.sub(r"[^\w.-]", "_", routing_key)), line)
    except Exception as e:  # a full disk must not disturb the worker
        _warn("exception", str(e))


def _outcome(state: str, retval: object) -> str:
    if state in (states.SUCCESS, states.IGNORED):
        return "success"
    if state == states.RETRY or (state == states.REJECTED and getattr(retval, "requeue", False)):
        return "retry"
    return "failed"


def _trace_id(request: object) -> str | None:
    parts = str(getattr(request, "traceparent", "")).split("-")
    return parts[1] if len(parts) > 1 else None


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _warn(kind: str, problem: str) -> None:
    """Logs each kind of problem once per process."""
    if kind not in _warned:
        _warned.add(kind)
        _log.warning("Turnout outcomes are not being recorded: %s", problem)


def _make_private_folder(folder: str) -> None:
    """os.makedirs would give its mode to the last folder only."""
    if folder and not os.path.isdir(folder):
        _make_private_folder(os.path.dirname(folder))
        with contextlib.suppress(FileExistsError):  # another worker was first
            os.mkdir(folder, 0o770)


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o660)


def _append(folder: str, line: bytes) -> None:
    today = f"{datetime.now(timezone.utc):%Y-%m-%d}"
    _make_private_folder(folder)
    # One unbuffered write in append mode, so that workers can share the file.
    with open(os.path.join(folder, f"{today}.jsonl"), "ab", buffering=0, opener=_open_private) as file:
        file.write(line)
    if _cleaned.get(folder) != today:
        _cleaned[folder] = today
        _delete_old_files(folder)


def _delete_old_files(folder: str) -> None:
    days = re.fullmatch(r"([1-9]\d{0,3})d", _variable("TURNOUT_KEEP_OUTCOMES") or "30d")
    if days is None:
        _log.warning("Turnout deletes no old outcome files: TURNOUT_KEEP_OUTCOMES must be from 1d to 9999d")
        return
    first_kept = f"{datetime.now(timezone.utc) - timedelta(days=int(days[1])):%Y-%m-%d}"
    for name in os.listdir(folder):
        if re.fullmatch(r"\d{4}-\d\d-\d\d\.jsonl", name) and name < first_kept:
            with contextlib.suppress(OSError):  # another worker was first
                os.remove(os.path.join(folder, name))


class _Poster:
    """Posts lines to the router in batches, from a thread of its own.

    A batch is sent until the router confirms it, which is safe because the router counts equal lines once.
    """

    MOST_BYTES = 16 << 20
    BATCH_BYTES = 256 << 10
    POST_EVERY_S = 1
    TIMEOUT_S = 10
    CLOSE_WITHIN_S = 2
    # The router has read the request, and would answer a repeat in the same way.
    REFUSALS = (409, 413, 422)

    def __init__(self, url: str, token: str, ca: str) -> None:
        if not re.fullmatch(r"https?://[^@?#\s]+", url) or re.search(r"[^ -~]", token):
            raise ValueError("TURNOUT_OUTCOMES must be http://HOST:PORT or https://HOST:PORT, and its token one line of ASCII")
        url = url.rstrip("/")
        self._endpoint = urlsplit(url if url.endswith("/outcomes") else f"{url}/api/outcomes")
        self._tls = ssl.create_default_context(cafile=ca or None) if url.startswith("https") else None
        self._headers = {"Content-Type": "application/x-ndjson", **({"Authorization": f"Bearer {token}"} if token else {})}
        self._lines: dict[str, bytearray] = {}
        self._held_bytes = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self.sender = threading.Thread(target=self._send_until_closed, name="turnout-outcomes", daemon=True)

    def add(self, queue: str, line: bytes) -> None:
        """A line that does not fit is dropped, so that what is kept has no gaps."""
        with self._lock:
            if self._held_bytes + len(line) <= self.MOST_BYTES:
                self._lines.setdefault(queue, bytearray()).extend(line)
                self._held_bytes += len(line)
                return
        _warn("full", "the buffer for the router is full, so lines are dropped")

    def close(self) -> None:
        """Sends what is left, unless the router fails or takes too long."""
        self._closed.set()
        self.sender.join(self.CLOSE_WITHIN_S)
        if self._held_bytes:
            _warn("exit", "the router has not confirmed the last lines")

    def _send_until_closed(self) -> None:
        while not self._closed.is_set():
            if not self._post_all() or self._held_bytes < self.BATCH_BYTES:
                self._closed.wait(self.POST_EVERY_S)
        while self._held_bytes and self._post_all():
            pass

    def _post_all(self) -> bool:
        """Sends one batch of each queue. False if one must be sent again."""
        with self._lock:
            queues = list(self._lines.items())
        for queue, lines in queues:
            with self._lock:
                batch = bytes(lines[:lines.find(b"\n", self.BATCH_BYTES) + 1 or len(lines)])
            if not self._post(queue, batch):
                return False
            with self._lock:
                del lines[:len(batch)]
                self._held_bytes -= len(batch)
                if not lines:
                    del self._lines[queue]
        return True

    def _post(self, queue: str, batch: bytes) -> bool:
        query = "?" + urlencode({"queue": queue})
        try:
            with contextlib.closing(self._connection()) as http:
                http.request("POST", self._endpoint.path + query, batch, self._headers)
                answer = http.getresponse()
                text = " ".join(answer.read(300).decode(errors="replace").split())
        except Exception as e:  # the thread must outlive any failure
            _warn("unreachable", f"{self._endpoint.geturl()}: {e}")
            return False
        if answer.status != 200:
            _warn(f"{queue} {answer.status}", f"{self._endpoint.geturl()}{query}: {answer.status} {text}")
        return answer.status == 200 or answer.status in self.REFUSALS

    def _connection(self) -> HTTPConnection:
        if self._tls is None:
            return HTTPConnection(self._endpoint.netloc, timeout=self.TIMEOUT_S)
        return HTTPSConnection(self._endpoint.netloc, timeout=self.TIMEOUT_S, context=self._tls)


def _poster(url: str) -> _Poster:
    poster = _posters.get(os.getpid())
    if poster is None:
        new = _Poster(url, _variable("TURNOUT_OUTCOMES_TOKEN"), _variable("TURNOUT_OUTCOMES_CA"))
        # Of the threads that get here at once, one wins.
        poster = _posters.setdefault(os.getpid(), new)
        if poster is new:
            poster.sender.start()
    return poster


def _close(**_: object) -> None:
    poster = _posters.pop(os.getpid(), None)
    if poster is not None:
        poster.close()


def _name_queues(**_: object) -> None:
    """On Redis and SQS a moved task keeps the source's routing key, so note which queue delivered it."""
    consume = virtual.Channel.basic_consume

    def basic_consume(self: object, queue: str, no_ack: bool, callback: Callable[[Any], object], *more: object, **named: object) -> object:
        def receive(message: Any) -> object:
            if isinstance(message.headers, dict):
                message.headers[_QUEUE_HEADER] = queue
            return callback(message)

        return consume(self, queue, no_ack, receive, *more, **named)

    virtual.Channel.basic_consume = basic_consume


signals.task_prerun.connect(_begin)
signals.task_postrun.connect(_end)
signals.task_revoked.connect(_revoked)
signals.celeryd_after_setup.connect(_name_queues)
# A pool's child ends without running atexit.
signals.worker_process_shutdown.connect(_close)
atexit.register(_close)
