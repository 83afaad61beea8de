"""A user's own model at work: where its mentions are, their labels, and the senses that the user means."""
