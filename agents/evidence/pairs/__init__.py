"""What two tracks show of their relation, frame by frame and with no model."""
