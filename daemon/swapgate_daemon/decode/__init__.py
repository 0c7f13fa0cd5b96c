"""From bytes in any input format to a `Batch` of unredacted records."""
