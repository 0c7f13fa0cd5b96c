"""Erasing the copies of stored calls that the evaluator made."""
