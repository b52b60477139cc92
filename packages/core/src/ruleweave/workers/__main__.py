"""A worker that the launcher started. Its standard input is a socket to the launcher."""

import json
import os
import signal
import sys
import threading

import ruleweave as rw
from ruleweave.__main__ import collect_rarely


def main() -> None:
    # Ctrl-C reaches every process, but the others must go on until the chief has saved its work.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    request = sys.stdin.buffer.readline()
    threading.Thread(target=_end_with_launcher, daemon=True).start()
    try:
        rw.run(**json.loads(request))
    except Exception as error:
        from ruleweave.workers.failures import report  # Late, so that Ctrl-C is ignored early.

        os.write(0, report(error))
        sys.exit(2)


def _end_with_launcher() -> None:
    try:
        os.read(0, 1)
        os.write(2, b"The launcher is gone, so its workers stop. To go on, use --resume.\n")
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
