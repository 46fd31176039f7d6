"""How the constructor gets from detections to entities and relations."""
