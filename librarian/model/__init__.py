"""The data types that every other layer uses. No IO."""
