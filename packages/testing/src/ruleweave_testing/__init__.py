"""Conformance checks for every kind of component, and the `new-plugin` command."""

import lazy_loader

# Lazy, because finding plugins imports this package, and should not wait for pytest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
