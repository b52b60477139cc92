"""The rule language: parsing, type checking, grounding, semantics and the Boolean audit."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
