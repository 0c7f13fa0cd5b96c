"""What runs a catalog's tasks: one call, an agent loop with a workspace, or an outside command."""
