"""The browser application: traffic, suites and runs."""
