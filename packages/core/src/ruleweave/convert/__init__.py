"""Conversions between a `Graph` and the types of other libraries, in inverse pairs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
