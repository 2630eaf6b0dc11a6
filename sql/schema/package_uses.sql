CREATE TABLE package_uses (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,  -- Of its first import of the package
    ecosystem VARCHAR NOT NULL,
    key VARCHAR NOT NULL,  -- As in `declared_dependencies`
    manifest VARCHAR NOT NULL,  -- The nearest that declares it, or else the nearest that could
    is_declared BOOLEAN NOT NULL,
    alias VARCHAR  -- The name that the manifest gives it, if not its own
);
