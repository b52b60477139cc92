"""One module a library, each run in a process of its own, which times one training step."""
