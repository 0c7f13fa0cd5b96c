"""Prove from real traffic that a model swap makes nothing worse."""
