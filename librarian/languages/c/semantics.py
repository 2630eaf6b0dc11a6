"""Header and name lookup rules for C."""

import posixpath

from librarian.languages.semantics import Files, Location, Semantics, joined, words

# The headers of ISO C and the commonest of POSIX. A file of such a name far from its includer is not the one meant.
_SYSTEM_HEADERS = frozenset(
    f"{name}.h"
    for name in words(
        """assert complex ctype dirent dlfcn endian errno fcntl fenv float getopt inttypes limits locale malloc math
        memory netdb poll pthread regex sched semaphore setjmp signal stdarg stdatomic stdbool stddef stdint stdio
        stdlib string strings syslog termios threads time unistd wchar windows"""
    )
)


def _locate(files: Files, importer: str, module: str) -> Location | None:
    """Beside the includer, or else the nearest path that ends that way: the build's `-I` flags are not known."""
    beside = joined(posixpath.dirname(importer), module)
    if beside != importer and files.exists(beside):
        return Location(beside)
    if module in _SYSTEM_HEADERS or "." not in module:
        return None
    tail = "/" + joined("/", module).lstrip("/")
    found = [path for path in files.named(posixpath.basename(module)) if f"/{path}".endswith(tail) and path != importer]

    def distance(path: str) -> tuple[int, bool, int]:
        shared = posixpath.commonpath([path, importer])
        return -len(shared), "include/" not in path, path.count("/")

    return Location(min(found, key=distance)) if found else None


SEMANTICS = Semantics(
    locate=_locate,
    realm="c",
    shared_namespaces=True,
    private_to_file=True,
    headers=True,
    system_functions=words(
        """abort abs accept assert atoi bind calloc close connect exit fclose fflush fopen fprintf fread free fstat
        fsync fwrite getenv getline getopt gettimeofday ioctl listen log malloc memchr memcmp memcpy memmove memset mmap
        open pipe poll pow printf puts qsort rand random read realloc recv remove rename select send signal sleep
        snprintf socket sprintf sqrt stat strcasecmp strcat strchr strcmp strcpy strdup strerror strlen strncmp strncpy
        strstr strtod strtol time unlink usleep vsnprintf wait write"""
    ),
)
