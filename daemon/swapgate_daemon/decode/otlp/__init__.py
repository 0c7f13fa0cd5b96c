"""OTLP export requests, in either encoding, as plain records for the dialects to read."""
