"""Settings, interfaces, schemas, jobs and alerts, from files that are not parsed as code."""

import re
from collections.abc import Callable, Iterator

from librarian.sources.declared import deployment, interfaces, schemas, settings
from librarian.sources.declared.record import Declared
from librarian.sources.documents import Malformed

Reader = Callable[[str], Iterator[Declared]]

# Each pattern is searched for in a slash and the path.
_READERS: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(pattern, re.I), reader)
    for pattern, reader in (
        (r"/(?:\.?env\.(?:example|sample|template|dist)(?:\.\w+)?|(?:example|sample)\.env)$", settings.example_dotenv),
        (r"/\.env(?:\.(?!example|sample|template|dist)[\w.-]+)?$|/(?!example|sample)[\w.-]+\.env$", settings.dotenv),
        (r"/(?:dockerfile|containerfile)[^/]*$|\.dockerfile$", settings.dockerfile),
        (r"\.(?:ba|z)?sh$|/makefile$|/dockerfile[^/]*$|/(?:docker-)?compose[^/]*\.ya?ml$", settings.expansions),
        (r"/(?:docker-)?compose[^/]*\.ya?ml$", settings.compose_placeholders),
        (r"/(?:application|bootstrap)[\w-]*\.(?:properties|ya?ml)$", settings.spring_placeholders),
        (r"/config/.*\.ya?ml(?:\.(?:erb|sample|example))?$|\.prisma$", settings.embedded_reads),
        (r"/appsettings[\w.]*\.json$", settings.appsettings),
        (r"/(?:application|bootstrap|config)[\w-]*\.properties$", settings.properties),
        (
            r"/(?:application|bootstrap|values)[\w.-]*\.ya?ml$|^/(?!\.|docs?/)(?:[^/]+/)*(?:config|settings)\.ya?ml$",
            settings.yaml,
        ),
        (r"^/(?!\.|docs?/)(?:[^/]+/)*(?:config|settings)\.toml(?:\.sample|\.example)?$", settings.toml),
        (r"/templates/.*\.(?:ya?ml|tpl)$", settings.helm_template),
        (r"\.ya?ml$", deployment.yaml),
        (r"/procfile$", deployment.procfile),
        (r"\.(?:ya?ml|json)$", interfaces.openapi),
        (r"\.proto$", interfaces.protobuf),
        (r"\.(?:graphqls?|gql)$", interfaces.graphql),
        (r"(?<![./_]down)\.sql$", schemas.sql_file),
        (r"\.prisma$", schemas.prisma),
    )
]


def readers(path: str, role: str) -> list[Reader]:
    found = [reader for pattern, reader in _READERS if pattern.search(f"/{path}")]
    return [*found, settings.mentions] if role == "docs" and path.endswith((".md", ".mdx", ".rst", ".adoc")) else found


def read(path: str, role: str, text: str) -> Iterator[Declared]:
    """A file that cannot be read gives what came before the fault, and then its cause."""
    for reader in readers(path, role):
        try:
            yield from reader(text)
        except Malformed as error:
            yield Declared(1, "unread", reader.__module__.rpartition(".")[2], "", str(error))
