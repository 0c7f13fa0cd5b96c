"""How reading one record can fail."""

from swapgate_core.errors import InputError

UNREADABLE = (InputError, ValueError, TypeError, LookupError, AttributeError, RecursionError)
"""What code that trusts a record's shape raises when the record has another."""
