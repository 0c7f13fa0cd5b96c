"""The ways that traffic reaches a running collector."""
