"""Silver sentences for training name taggers."""
