# Sends a trace's spans and log records to one collector, which joins them.
extensions:
  health_check:
    endpoint: ${env:POD_IP}:13133
  bearertokenauth:
    token: ${env:SWAPGATE_COLLECTOR_TOKEN}

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:POD_IP}:4317
        max_recv_msg_size_mib: 64
        auth: {authenticator: bearertokenauth}
      http:
        endpoint: ${env:POD_IP}:4318
        auth: {authenticator: bearertokenauth}

processors:
  memory_limiter:
    check_interval: 1s
    limit_percentage: 80
    spike_limit_percentage: 20

exporters:
  loadbalancing:
    routing_key: traceID
    # One name for each replica in collectors.yaml. A list that followed the ready pods would
    # move traces at every restart, and part spans from their log records.
    resolver:
      static:
        hostnames:
          - collector-0.collectors:4317
          - collector-1.collectors:4317
          - collector-2.collectors:4317
    protocol:
      otlp:
        timeout: 30s
        tls: {insecure: true}
        headers:
          authorization: Bearer ${env:SWAPGATE_COLLECTOR_TOKEN}
        # The queues stay in memory: they hold traffic from before redaction.
        sending_queue:
          queue_size: 10000
        retry_on_failure:
          max_elapsed_time: 0s # never give up

service:
  extensions: [health_check, bearertokenauth]
  pipelines:
    traces: &routed
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [loadbalancing]
    logs: *routed
