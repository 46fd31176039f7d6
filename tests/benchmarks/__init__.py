"""Launchers for the benchmarks that need scripted models, a server or the commands."""
