"""What every service gives its operator: settings, logs, traces, metrics and probes."""
