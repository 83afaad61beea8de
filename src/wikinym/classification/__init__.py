"""Which entities are names, and of what type: seeds from rules and outside data, then one classifier."""
