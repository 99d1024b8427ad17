"""The textbook steps on dense matrices, their walk-through, and the check against plain Python."""
