"""Writing redacted batches to the store: grouped, joined to their log records, and once each."""
