"""The archive: Parquet files from any number of collectors, in a shared folder or a bucket.

Collectors never coordinate. Each writes only under its own name, and readers drop repeats.
"""
