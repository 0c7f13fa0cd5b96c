"""Scoring one model or agent system against its own past. Nothing is imported until it is used."""
