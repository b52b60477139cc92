"""The `ruleweave` process."""

import atexit
import gc


def main() -> None:
    # Looking for garbage among the objects that TensorFlow's import makes, as they are made and
    # again at exit, would take a third of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from ruleweave import cli

    cli.main(prog_name="ruleweave")


if __name__ == "__main__":
    main()
