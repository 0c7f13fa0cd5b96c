# Add to the proxy's config, and give the proxy these variables:
#   SWAPGATE_LITELLM_URL=http://127.0.0.1:4318/v1/litellm
#   SWAPGATE_AUTHORIZATION="Bearer <the collector's token>"
litellm_settings:
  callbacks: [swapgate]

callback_settings:
  swapgate:
    callback_type: generic_api
    endpoint: os.environ/SWAPGATE_LITELLM_URL
    headers: # LiteLLM does not start without this key: with no token, write `headers: {}`
      Authorization: os.environ/SWAPGATE_AUTHORIZATION
    # By default a batch is tried once. This outlasts a collector that is away for two minutes.
    max_retries: 7
    retry_delay: 1
    timeout: 30
