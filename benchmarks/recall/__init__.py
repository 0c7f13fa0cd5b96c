"""Recall of redaction on model-written, model-labelled sentences that no rule was tuned on."""
