"""The version, apart from the package's front, which imports the modules that need it."""

__version__ = "0.2.0"
