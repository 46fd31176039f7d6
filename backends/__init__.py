"""Vision models and detectors behind two small protocols."""
