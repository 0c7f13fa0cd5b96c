"""What the collector and the evaluator share: events, settings, errors, redaction, the store."""
