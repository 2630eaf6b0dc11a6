"""What has changed in each repository since its last build. Both the sensors and the `behind` checks read it."""
