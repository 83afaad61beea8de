"""Files in and out: places, compression, the guard for outputs, and outputs that appear whole and can be resumed."""
