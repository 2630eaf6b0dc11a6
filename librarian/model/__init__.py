"""The words that every other layer uses. No IO."""
