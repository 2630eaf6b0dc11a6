"""`map`: the knowledge maps, and the tables about manifests, routes and policies that they read."""
