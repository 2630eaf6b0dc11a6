"""Steps that read the working tree, parse it and resolve its names."""
