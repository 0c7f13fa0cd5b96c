"""Other tools on the same jobs, kept on loopback. `guests/` runs inside their processes."""
