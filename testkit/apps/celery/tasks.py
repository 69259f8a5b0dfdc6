"""Worker: python3 -m celery -A tasks worker -P solo -Q NAME. Producer: python3 tasks.py ID:MODE..."""
import os
import sys
from pathlib import Path

from celery import Celery

if os.environ.get("HOOK") != "package":
    sys.path.append(str(Path(__file__).resolve().parents[3] / "integrations" / "celery"))
import turnout_outcomes  # noqa: E402

app = Celery("tasks", broker=os.environ["BROKER_URL"])
app.conf.task_default_queue = os.environ["QUEUE"]


@app.task(name="shop.audit")
def audit(*_):
    return None


@app.task(bind=True, name="shop.charge_order", max_retries=2)
def charge_order(self, order_id, mode="ok"):
    audit.apply()
    turnout_outcomes.effect("charge", idempotency_key=order_id)
    if mode == "broken" or (mode == "flaky" and self.request.retries == 0):
        raise self.retry(exc=TimeoutError("gateway said 503"), countdown=0)
    if mode == "fail":
        raise ValueError("unknown currency")


if __name__ == "__main__":
    for order, how in (spec.split(":") for spec in sys.argv[1:]):
        call = charge_order.s(order_id=int(order), mode=how)
        if how == "chained":
            (call | audit.s()).delay()
        elif how == "positional":
            charge_order.delay(int(order))
        elif how == "traced":
            call.apply_async(headers={"traceparent": "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"})
        else:
            call.apply_async(compression="gzip" if how == "compressed" else None)
