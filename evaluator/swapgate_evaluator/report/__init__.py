"""A receipt as a web page, a pull request comment or JUnit XML."""

from swapgate_evaluator.report.formats import check_report_paths, render, write_reports

__all__ = ["check_report_paths", "render", "write_reports"]
