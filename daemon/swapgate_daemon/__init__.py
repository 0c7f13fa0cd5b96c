"""The collector: receivers, one module per input dialect, and the write pipeline."""
