"""What the benchmarks share: an adapter for each library, inputs, and timers."""
