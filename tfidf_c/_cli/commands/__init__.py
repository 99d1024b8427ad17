"""The commands. Each reads its inputs, makes a call to the library and writes the results."""
