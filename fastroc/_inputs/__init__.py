"""The only place that converts and checks what callers pass."""
