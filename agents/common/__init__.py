"""What all five agents share."""
