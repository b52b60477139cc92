"""The one data type, its schema, and what a model makes of its columns."""
