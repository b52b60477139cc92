"""Reading users' files into a `Graph`, and writing results. Modules load on first use."""
