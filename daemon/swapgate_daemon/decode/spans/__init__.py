"""From spans and log records, in any emitter's dialect, to events."""
