CREATE TABLE manifests (
    path VARCHAR NOT NULL,
    directory VARCHAR NOT NULL,  -- That it speaks for
    ecosystem VARCHAR NOT NULL,  -- pypi, npm, go, maven, cargo, nuget, cmake, conan, vcpkg, rubygems or composer
    is_package BOOLEAN NOT NULL,
    name VARCHAR,
    key VARCHAR,  -- The name as its registry compares it
    version VARCHAR,
    license VARCHAR,
    members VARCHAR[] NOT NULL,  -- Globs of a workspace's directories
    excluded VARCHAR[] NOT NULL,
    entry_points STRUCT(name VARCHAR, candidates VARCHAR[], line INTEGER, is_program BOOLEAN)[] NOT NULL,
    dependencies STRUCT(key VARCHAR, name VARCHAR, "range" VARCHAR, scope VARCHAR, line INTEGER, alias VARCHAR)[] NOT NULL,
    locked STRUCT(key VARCHAR, version VARCHAR, chosen_for VARCHAR, license VARCHAR)[] NOT NULL,
    problem VARCHAR,  -- Why it was read only in part, or not at all
    name_line INTEGER,
    is_private BOOLEAN NOT NULL  -- It says that it is never published
);
