"""Write what you know as rules, point at your data, and get a model that uses both."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
