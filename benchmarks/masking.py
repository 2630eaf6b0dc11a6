"""Counts the secrets that masking misses and the harmless lines that it changes, on Samsung's CredData.

    python benchmarks/masking.py CORPUS [--held-back] [--show missed|changed] [--peer detect-secrets]

CredData's maintainers labelled each line that some scanner had flagged in public repositories. CORPUS holds clones of
Samsung/CredData and of the repositories below, each named `owner+name` or `owner+name/repo`.
"""

import argparse
import binascii
import csv
import hashlib
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from librarian.sources.roles import usual_role
from librarian.sources.secrets import mask
from librarian.text import decode

# The rules were written with the first set in view, and without the second.
DEVELOPMENT = """Shopify/sarama PostgREST/postgrest formio/formio justauth/JustAuth danger/danger eddycjy/go-gin-example
    brianc/node-postgres scalikejdbc/scalikejdbc git-ecosystem/git-credential-manager conan-io/conan backup/backup
    heartcombo/devise testcontainers/testcontainers-java bitly/oauth2_proxy kataras/iris knex/knex
    juicycleff/ultimate-backend zhoutaoo/SpringCloud oracle/docker-images huginn/huginn
    docker/awesome-compose pennersr/django-allauth alibaba/canal sahat/hackathon-starter aqzt/kjyw
    elastic/rally arachnys/cabot feathersjs/feathers scribejava/scribejava cloudfoundry/credhub CTFd/CTFd meanjs/mean
    laradock/laradock fecshop/yii2_fecshop authelia/authelia xkcoding/spring-boot-demo davestephens/ansible-nas
    github/gh-ost Shopify/shipit-engine aspnet-contrib/AspNet.Security.OAuth.Providers"""
HELD_BACK = """logaretm/vee-validate wuyouzhuguli/SpringAll mdp/rotp graphile/postgraphile
    Kononnable/typeorm-model-generator GantMan/ReactStateMuseum deepstreamIO/deepstream.io postalhq/postal
    typeorm/typeorm elastic/elasticsearch-js XiaoMi/soar judasn/Linux-Tutorial tpolecat/skunk mailgun/mailgun-ruby
    dromara/Sa-Token nextauthjs/next-auth duo-labs/cloudmapper hussien89aa/KotlinUdemy k1LoW/awspec
    juice-shop/juice-shop"""
# CredData calls these credentials too. They open nothing, and masking does not look for them.
IDENTIFIERS = {"UUID", "Nonce", "Salt", "AWS S3 Bucket", "Firebase Domain"}

Label = dict[str, str]


def git(corpus: Path, name: str, *arguments: str) -> bytes:
    folder = corpus / name.replace("/", "+")
    folder = folder / "repo" if (folder / "repo").exists() else folder
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True).stdout


def labelled_files(corpus: Path, name: str) -> Iterator[tuple[str, str, list[Label]]]:
    """CredData names a repository by a checksum of its commit's key, and a file by a digest of its path."""
    snapshot = json.loads(git(corpus, "Samsung/CredData", "show", "HEAD:snapshot.json"))
    key = next(key for key, url in snapshot.items() if url.endswith(f"/{name}"))
    table = git(corpus, "Samsung/CredData", "show", f"HEAD:meta/{binascii.crc32(bytes.fromhex(key)):08x}.csv")
    labels = defaultdict(list)
    for label in csv.DictReader(table.decode().splitlines()):
        labels[label["FileID"]].append(label)
    paths = git(corpus, name, "ls-tree", "-rz", "--name-only", key[:40]).split(b"\0")[:-1]
    if not paths:
        print(f"Left out, as its clone lacks the labelled commit: {name}")
    for path in paths:
        if found := labels.get(hashlib.sha256(path).hexdigest()[:8]):
            yield path.decode(), decode(git(corpus, name, "show", f"{key[:40]}:{path.decode()}")), found


def with_detect_secrets(text: str, path: str) -> str:
    """It reports lines and not places, so a reported line counts as masked whole."""
    from detect_secrets.core.scan import scan_file
    from detect_secrets.settings import default_settings

    with tempfile.TemporaryDirectory() as folder, default_settings():
        (file := Path(folder, Path(path).name)).write_text(text)
        reported = {secret.line_number for secret in scan_file(str(file))}
    return "\n".join("" if number in reported else line for number, line in enumerate(text.split("\n"), 1))


def judged(before: list[str], after: list[str], labels: list[Label]) -> Iterator[tuple[int, str]]:
    """Each labelled line, with what became of it. A secret is missed if its line still holds the whole value."""
    by_line = defaultdict(list)
    for label in labels:
        by_line[int(label["LineStart"])].append(label)
    inside = {n for e in labels if e["GroundTruth"] == "T" for n in range(int(e["LineStart"]), int(e["LineEnd"]) + 1)}
    for number, found in by_line.items():
        if number > len(before):
            continue
        true = [e for e in found if e["GroundTruth"] == "T" and not set(e["Category"].split(":")) <= IDENTIFIERS]
        for label in true:
            lines = slice(number - 1, int(label["LineEnd"]))
            is_left = before[lines] == after[lines]
            if label["LineEnd"] == label["LineStart"] and label["ValueStart"] and label["ValueEnd"]:
                value = before[number - 1][int(label["ValueStart"]) : int(label["ValueEnd"])]
                is_left = after[number - 1].count(value) == before[number - 1].count(value)
            yield number, "missed" if is_left else "masked"
        if number not in inside:
            # X marks a placeholder or a test value, and F what is no credential at all.
            kind = "placeholder" if any(label["GroundTruth"] == "X" for label in found) else "harmless"
            yield number, f"{kind} {'kept' if before[number - 1] == after[number - 1] else 'changed'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--held-back", action="store_true")
    parser.add_argument("--show", help="print the lines with this outcome")
    parser.add_argument("--peer", choices=["detect-secrets"], help="score that library instead; install it first")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    for name in (HELD_BACK if arguments.held_back else DEVELOPMENT).split():
        for path, text, labels in labelled_files(arguments.corpus, name):
            masked = with_detect_secrets(text, path) if arguments.peer else mask(text, path).text
            place = "tests" if usual_role(path, text, is_code=True) == "test" else "other files"
            before = text.split("\n")
            for number, outcome in judged(before, masked.split("\n"), labels):
                counts[place, outcome] += 1
                if arguments.show and arguments.show in outcome:
                    print(f"{outcome} in {place}: {name}/{path}:{number}: {before[number - 1].strip()[:200]!r}")
    for place in ("other files", "tests"):
        for wrong, right in (
            ("missed", "masked"),
            *((f"{k} changed", f"{k} kept") for k in ("harmless", "placeholder")),
        ):
            total = counts[place, wrong] + counts[place, right]
            print(f"{place:12} {wrong:20} {counts[place, wrong]:5} of {total:5} {counts[place, wrong] / total:7.1%}")


if __name__ == "__main__":
    main()
