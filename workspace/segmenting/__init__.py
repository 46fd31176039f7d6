"""What a person can have a segmenter do in a session: follow an object, and make masks."""
