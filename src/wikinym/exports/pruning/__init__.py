"""`export KB linker --max-size`: what each part is worth, what stays, the index of only that, and what was lost."""
