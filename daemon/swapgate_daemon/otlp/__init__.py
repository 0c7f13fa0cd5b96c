"""OTLP export requests, in either encoding, as plain spans for the dialects to read."""
