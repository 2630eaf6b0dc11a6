# One image for the webserver, the daemon, the workers and the command line. Its context is the repository's root.
FROM python:3.11-slim-bookworm

# Mounted repositories belong to another user, and git would refuse them. Librarian runs none of their hooks or filters.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*' \
    && useradd --create-home --uid 1000 librarian \
    && install -d -o librarian -g librarian -m 700 /data

COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt '/source[fleet]'

# The embedding model is on the volume too, since the home records where it is.
ENV LIBRARIAN_HOME=/data/home DAGSTER_HOME=/data/home/dagster HF_HOME=/data/models
USER librarian
WORKDIR /home/librarian
