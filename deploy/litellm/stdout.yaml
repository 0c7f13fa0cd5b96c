# Add to the proxy's config, put print_failures.py beside that, and follow the proxy's output:
#   litellm --config config.yaml >>/var/log/litellm/proxy.log
#   swapgate collect --tail litellm=/var/log/litellm/proxy.log
environment_variables:
  LITELLM_PRINT_STANDARD_LOGGING_PAYLOAD: "1"

litellm_settings:
  callbacks: [print_failures.printer]
