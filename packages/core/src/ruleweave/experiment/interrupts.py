"""Ctrl-C and SIGTERM, put off until the work in hand can be saved."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn, Self

_USUAL = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


class Interrupts:
    """Turns Ctrl-C into `KeyboardInterrupt` and SIGTERM into `SystemExit`.

    Attributes:
        waiting: The signal that came while they were held, if one did.
    """

    def __init__(self) -> None:
        self.waiting: int | None = None
        self._held = False

    @contextmanager
    def caught(self) -> Iterator[Self]:
        """Handle both signals in the block, unless the program has its own plans for them."""
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for number, usual in _USUAL.items():
                    if signal.getsignal(number) == usual:
                        stack.callback(signal.signal, number, signal.signal(number, self._handle))
            yield self

    @contextmanager
    def held(self) -> Iterator[None]:
        """Make a signal wait for `deliver`. A second Ctrl-C does not wait."""
        before, self._held = self._held, True
        try:
            yield
        finally:
            self._held = before

    def deliver(self) -> None:
        if self.waiting:
            self._raise(self.waiting)

    def _handle(self, number: int, _: object) -> None:
        if not self._held or (self.waiting and number == signal.SIGINT):
            self._raise(number)
        if not self.waiting:
            self.waiting = number
            logging.getLogger("ruleweave").warning(
                "Stopping as soon as the work in hand is saved. Ctrl-C now stops at once."
            )

    def _raise(self, number: int) -> NoReturn:
        self.waiting = None  # The program may catch this, and train on.
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)
