"""Running `[[jobs]]`: once for cron, or as a service."""

from swapgate_evaluator.schedule.outcome import Report, worst_exit
from swapgate_evaluator.schedule.service import run_once, select_jobs, serve

__all__ = ["Report", "run_once", "select_jobs", "serve", "worst_exit"]
