import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

from celery import signals
from celery.app.task import Context

sys.path.append(str(Path(__file__).resolve().parents[3] / "integrations" / "celery"))
import turnout_outcomes  # noqa: E402

count, pause_ms, effect_bytes = map(int, sys.argv[1:4])
spent = 0.0
for number in range(count):
    task = SimpleNamespace(name="charge", request=Context(delivery_info={"routing_key": "orders"}))
    started = time.perf_counter()
    signals.task_prerun.send(sender="charge", task=task)
    turnout_outcomes.effect("mail", text="x" * effect_bytes)
    task.request.id = f"m{number}"
    signals.task_postrun.send(sender="charge", task=task, state="SUCCESS", retval=None)
    spent += time.perf_counter() - started
    time.sleep(pause_ms / 1000)
print(spent * 1000 / count, flush=True)
if sys.argv[4] == "IDLE":
    threading.Event().wait()
