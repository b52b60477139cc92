"""Tests look for garbage as rarely as the `ruleweave` command does, which saves minutes."""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
