"""Records the outcome of every attempt at a task, for Turnout.

Import this module where the Celery app is made. Lines go to $TURNOUT_OUTCOMES/ROUTING_KEY/DATE.jsonl.
"""
import json
import logging
import os
import re
import secrets
import threading
import time
from datetime import datetime, timezone

from celery import signals, states

_log = logging.getLogger(__name__)
_warned = False
_running = threading.local()


def effect(kind, /, **fields):
    """Notes an email, webhook or follow-up task that the running attempt has just sent.

    It counts even if the attempt then fails. Effects with one idempotency_key count once.
    """
    effects = getattr(_running, "effects", None)
    if effects is not None:
        try:
            effects.append(json.loads(json.dumps({**fields, "type": kind}, default=str)))
        except Exception:  # a value that JSON cannot hold must not fail the task
            effects.append({"type": str(kind)})


@signals.task_prerun.connect
def _begin(task, **_):
    # An eager call is part of whatever called it; no queue delivered it.
    if not task.request.is_eager:
        task.request.turnout_started = (time.perf_counter(), time.thread_time())
        _running.effects = []


@signals.task_postrun.connect
def _end(task, task_id, state, retval, **_):
    global _warned
    request = task.request
    started = getattr(request, "turnout_started", None)
    if started is None:
        return
    queue = (request.delivery_info or {}).get("routing_key") or "celery"
    optional = {
        "version": os.environ.get("TURNOUT_VERSION", "").strip(),
        "effects": _running.effects,
        # Shows Turnout a worker that reads the shadow's queue, and so does everything twice.
        "live_queue": None if os.environ.get("TURNOUT_INERT") == "true" else queue,
    }
    _running.effects = None
    outcome = _outcome(state, retval)
    error = getattr(retval, "exc", None) or retval
    now = datetime.now(timezone.utc)
    try:
        _append(queue, now, {
            "message_id": task_id,
            "job_type": task.name,
            "attempt": request.retries + 1,
            # Two deliveries of one message can agree in everything else.
            "attempt_nonce": secrets.token_hex(8),
            "trace_id": _trace_id(request),
            "outcome": outcome,
            "error_type": None if outcome == "success" else type(error).__name__,
            "time": now.isoformat(timespec="milliseconds"),
            "duration_ms": round((time.perf_counter() - started[0]) * 1000, 3),
            "cpu_ms": round((time.thread_time() - started[1]) * 1000, 3),
            **{name: value for name, value in optional.items() if value},
        })
    except Exception as e:  # a full disk must not disturb the worker
        if not _warned:
            _log.warning("Turnout outcomes are not being recorded: %s", e)
        _warned = True


def _outcome(state, retval):
    if state in (states.SUCCESS, states.IGNORED):
        return "success"
    if state == states.RETRY or (state == states.REJECTED and getattr(retval, "requeue", False)):
        return "retry"
    return "failed"


def _trace_id(request):
    parts = str(getattr(request, "traceparent", "")).split("-")
    return parts[1] if len(parts) > 1 else None


def _append(queue, now, record):
    folder = os.path.join(os.environ.get("TURNOUT_OUTCOMES") or "log/turnout", re.sub(r"[^\w.-]", "_", queue))
    os.makedirs(folder, exist_ok=True)
    # One unbuffered write in append mode, so that workers can share the file.
    with open(os.path.join(folder, f"{now:%Y-%m-%d}.jsonl"), "ab", buffering=0) as file:
        file.write(json.dumps(record).encode() + b"\n")
