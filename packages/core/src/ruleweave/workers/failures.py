"""Making one error of the many with which local workers end."""

import json
import signal
import socket
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from ruleweave.errors import UserError
from ruleweave.experiment.resuming import Stopped

_LONGEST = 5000


def report(error: Exception) -> bytes:
    """Return what a worker tells the launcher. It is short enough to send with nobody reading."""
    told = {
        "message": str(error)[:_LONGEST] if isinstance(error, UserError) else None,
        "trace": "".join(traceback.format_exception(error))[-_LONGEST:],
        "stopped": isinstance(error, Stopped),
    }
    return json.dumps(told).encode()


def raise_first_cause(statuses: Sequence[int | None], lines: Sequence[socket.socket]) -> NoReturn:
    """Blame a signal, else a worker's own error. To be `Stopped` mostly follows from those."""
    for index, status in enumerate(statuses):
        # The chief answers SIGTERM by saving its work, and then exits.
        number = signal.SIGTERM if status == 128 + signal.SIGTERM else -(status or 0)
        if number > 0:
            hint = ", perhaps for lack of memory" * (number == signal.SIGKILL)
            raise Stopped(
                f"worker {index} was ended by signal {number} ({signal.strsignal(number)}){hint}, "
                "so all have stopped. To go on, run the same with --resume."
            )
    reports = [*filter(None, map(_received, lines))]
    if not (first := min(reports, key=lambda each: each["stopped"], default=None)):
        raise Stopped("a worker ended without a word. Run without --workers to see why.")
    cause = RuntimeError(f"a worker failed.\n{first['trace']}")
    if first["message"] is None:
        raise cause
    raise UserError(first["message"]) from cause


def _received(line: socket.socket) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(line.recv(2**20, socket.MSG_DONTWAIT))
