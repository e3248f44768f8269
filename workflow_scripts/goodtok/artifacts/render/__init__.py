"""How tables and figures look. Importing `style`, `bars` or `dots` loads matplotlib."""
