"""What a knowledge base stores, and how it is read."""
