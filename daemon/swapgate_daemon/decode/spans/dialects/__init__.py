"""Span dialects. Every module here that defines `DIALECT` is used; see `dialect.py`."""
