from .regularizer import LogicRegularizer as LogicRegularizer
from .semantics import Probability as Probability
from .semantics import Product as Product
