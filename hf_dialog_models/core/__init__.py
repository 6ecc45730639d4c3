"""What every other folder builds on: the turn table, errors, limits and whole-or-nothing files."""
