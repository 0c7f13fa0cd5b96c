"""Reviewing a suite or a receipt in a local page."""
