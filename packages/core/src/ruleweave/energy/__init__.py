"""Energy models over binary variables, and exact inference in small ones."""

from ruleweave.energy.enumeration import Distribution, enumerate_states
from ruleweave.energy.model import EnergyModel

__all__ = ["Distribution", "EnergyModel", "enumerate_states"]
