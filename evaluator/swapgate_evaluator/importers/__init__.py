"""Turning the tests that a team already has into a catalog."""
