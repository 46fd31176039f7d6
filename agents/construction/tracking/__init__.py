"""From a detector's boxes on a few frames a second to tracks with a box on every frame."""
