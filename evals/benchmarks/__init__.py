"""Speed, memory and storage. `make bench` runs them, and docs/performance.md has the figures."""
