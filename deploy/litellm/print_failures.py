"""LiteLLM prints the payloads of successful calls only. This callback prints the others."""

import json
from typing import Any

from litellm.integrations.custom_logger import CustomLogger


class FailurePrinter(CustomLogger):
    async def async_log_failure_event(
        self, kwargs: dict[str, Any], response_obj: Any, start_time: Any, end_time: Any
    ) -> None:
        if payload := kwargs.get("standard_logging_object"):
            print(json.dumps(payload, default=str), flush=True)


printer = FailurePrinter()
