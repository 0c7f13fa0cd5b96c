# An OpenTelemetry Collector in front of one swapgate collector. To add swapgate to a Collector
# that you already run, take the exporter and the two pipelines. Pipelines of their own keep your
# sampling, and your processors that cut or drop attributes, away from this traffic.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 127.0.0.1:4317
        max_recv_msg_size_mib: 64
      http:
        endpoint: 127.0.0.1:4318

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: 1024

exporters:
  otlphttp/swapgate:
    endpoint: ${env:SWAPGATE_URL}
    headers:
      authorization: Bearer ${env:SWAPGATE_COLLECTOR_TOKEN}
    # The queue stays in memory: it holds traffic from before redaction.
    retry_on_failure:
      max_elapsed_time: 0s # never give up

service:
  pipelines:
    traces/swapgate: &swapgate
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlphttp/swapgate]
    # Some instrumentations send prompts and answers only as log records.
    logs/swapgate: *swapgate
