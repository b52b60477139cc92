"""Readers of graph formats, one module each. Modules load on first use."""
