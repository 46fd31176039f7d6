"""Metrics, simulated supervisors, ablations, calibration and benchmarks."""
