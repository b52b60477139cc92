"""Documents as a graph of words."""

import lazy_loader

# Lazy, because finding plugins imports this package, and must not import Keras.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
