CREATE TABLE frameworks (
    package VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,  -- framework or orm
    is_known BOOLEAN NOT NULL,
    manifest VARCHAR NOT NULL,
    directory VARCHAR NOT NULL  -- That the manifest speaks for
);
