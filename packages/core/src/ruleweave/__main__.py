"""The `ruleweave` process."""

import atexit
import gc


def collect_rarely() -> None:
    """Looking for garbage in what TensorFlow's import makes would take a third of a small run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def main() -> None:
    collect_rarely()
    from ruleweave import cli

    cli.main(prog_name="ruleweave")


if __name__ == "__main__":
    main()
