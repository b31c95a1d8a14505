"""The command-line interface. Each command parses its arguments, calls the library and prints the result."""
