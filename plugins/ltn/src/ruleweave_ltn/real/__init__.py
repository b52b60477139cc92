"""Real Logic: formulas of the rule language, over tensors and Keras models."""
