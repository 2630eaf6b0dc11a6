load_from:
  - python_module: librarian_assets.definitions
