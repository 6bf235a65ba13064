#!/usr/bin/env python3
"""Rebuild saved sites from the public repositories that a list names.

Each site becomes OUT/SET/NAME/, with root/ (its pages), site.json and entities.tsv.
"""

import argparse
import json
import posixpath
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

PAGE = re.compile(r"\.html?$", re.IGNORECASE)
SCRIPT = re.compile(rb"(<script\b(?![^>]*ld\+json)[^>]*>).*?(</script\s*>)", re.IGNORECASE | re.DOTALL)
INLINE_IMAGE = re.compile(rb"(data:image/[\w.+-]+;base64,)[A-Za-z0-9+/=]+")
NAME = re.compile(r"\w[\w.-]*")
SYMLINK_MODE = "120000"


class BuildError(Exception):
    """The list or a repository is not as it should be."""


@dataclass(frozen=True)
class Rule:
    """A page is an entity if `path` is found in its path and `html` in its text.

    The entity's id is the group named `id` in `html`, else that in `path`, else the path itself.
    """

    summary: str
    path: str = ""
    html: str = ""

    def entity(self, path: str, page: bytes) -> str | None:
        in_path = re.search(self.path, path)
        in_html = in_path and re.search(self.html, page.decode(errors="replace"))
        if not in_path or not in_html:
            return None
        return in_html.groupdict().get("id") or in_path.groupdict().get("id") or path


@dataclass(frozen=True)
class Site:
    """One [[site]] of the list. Files in whose text `skip` is found are left out."""

    name: str
    set: str
    repository: str
    commit: str
    folder: str
    start: str
    hosts: list[str]
    platform: str
    language: str
    model: str
    licence: str
    pages: int
    entities: int
    reachable_pages: int
    reachable_entities: int
    rule: Rule
    skip: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        owner, _, repository = self.repository.partition("/")
        if not all(NAME.fullmatch(name) for name in (self.name, self.set, owner, repository)):
            raise BuildError(f"{self.name}: `name` and `set` must be plain names, and `repository` OWNER/NAME")
        if not re.fullmatch(r"[0-9a-f]{40}", self.commit):
            raise BuildError(f"{self.name}: `commit` must be 40 hexadecimal digits")


def read_list(file: Path) -> list[Site]:
    try:
        entries = tomllib.loads(file.read_text(encoding="utf-8"))["site"]
        return [Site(**{**entry, "rule": Rule(**entry["rule"])}) for entry in entries]
    except (tomllib.TOMLDecodeError, KeyError, TypeError) as error:
        raise BuildError(f"{file} is not a list of sites: {error}") from error


def git(clone: Path, *arguments: str) -> bytes:
    run = subprocess.run(["git", "-C", str(clone), *arguments], capture_output=True, check=False)
    if run.returncode:
        raise BuildError(f"git {arguments[0]} failed: {run.stderr.decode(errors='replace').strip()}")
    return run.stdout


def fetch(site: Site, remote: str, clone: Path) -> Path:
    clone.mkdir()
    git(clone, "init", "--quiet", "--bare")
    git(clone, "fetch", "--quiet", "--depth=1", "--", f"{remote.rstrip('/')}/{site.repository}", site.commit)
    return clone


def leaves_folder(path: str) -> bool:
    return path.startswith("/") or posixpath.normpath(path).split("/")[0] == ".."


def saved_pages(site: Site, clone: Path) -> Iterator[tuple[str, bytes]]:
    """The pages under the site's folder, read from git's objects: nothing is checked out, and no link is made."""
    listing = git(clone, "ls-tree", "-rz", "--full-tree", f"{site.commit}:{site.folder}")
    for line in filter(None, listing.decode(errors="replace").split("\0")):
        about, _, path = line.partition("\t")
        mode, kind, blob = about.split()
        if leaves_folder(path) or ".." in re.split(r"[/\\]", path):
            raise BuildError(f"the member {path!r} leaves the folder")
        if mode == SYMLINK_MODE:
            target = git(clone, "cat-file", "blob", blob).decode(errors="replace")
            if leaves_folder(posixpath.join(posixpath.dirname(path), target)):
                raise BuildError(f"the symlink {path!r} leaves the folder")
        elif kind == "blob" and PAGE.search(path) and path.isprintable():
            yield path, git(clone, "cat-file", "blob", blob)


def made_local(page: bytes, hosts: list[str]) -> bytes:
    """The page without script bodies (but for JSON-LD) and inline images, its links to `hosts` starting at /."""
    page = INLINE_IMAGE.sub(rb"\1", SCRIPT.sub(rb"\1\2", page))
    for host in hosts:
        origin = rb"(?i)(?:https?:)?//" + re.escape(host.encode()) + rb"""(?:/|(?=["'?#\s<>]))"""
        page = re.sub(origin, b"/", page)
    return page


def write_site(site: Site, clone: Path, folder: Path) -> tuple[int, int]:
    """Returns the numbers of pages and of entities."""
    pages, labels = 0, {}
    for path, saved in saved_pages(site, clone):
        if site.skip and re.search(site.skip, saved.decode(errors="replace")):
            continue
        page, file = made_local(saved, site.hosts), folder / "root" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(page)
        pages += 1
        if entity := site.rule.entity(f"/{path}", page):
            labels[f"/{path}"] = entity
    if not (folder / "root" / site.start.lstrip("/")).is_file():
        raise BuildError(f"the start page {site.start} is not among the pages")
    about = {
        "name": site.name,
        "start_path": site.start,
        "vertical": "real-estate" if site.model == "real-estate" else "shop",
        "language": site.language,
        "platform": site.platform,
        "repo": site.repository,
        "commit": site.commit,
        "license": site.licence,
        "label_source": "model-labelled",
        "rule": asdict(site.rule),
    }
    (folder / "site.json").write_text(json.dumps(about, indent=1) + "\n", encoding="utf-8")
    rows = "".join(f"{path}\t{entity}\n" for path, entity in sorted(labels.items()))
    (folder / "entities.tsv").write_text(rows, encoding="utf-8")
    return pages, len(set(labels.values()))


def build(site: Site, folder: Path, clones: Path | None, remote: str) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".building-", dir=folder.parent) as name:
        scratch = Path(name)
        clone = clones / site.repository if clones else fetch(site, remote, scratch / "clone")
        pages, entities = write_site(site, clone, scratch / "site")
        if (pages, entities) != (site.pages, site.entities):
            raise BuildError(f"{pages} pages and {entities} entities, but the list says {site.pages}, {site.entities}")
        (scratch / "site").rename(folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="a list of sites, such as further-sites.toml")
    parser.add_argument("out", type=Path, help="where to write; a site that is already there is left as it is")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--clones", type=Path, metavar="DIR", help="read the git directories DIR/OWNER/NAME")
    source.add_argument("--remote", default="https://github.com", metavar="URL", help="fetch from URL/OWNER/NAME")
    options = parser.parse_args()
    try:
        sites = read_list(options.list)
    except (BuildError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    missing = [site for site in sites if not (options.out / site.set / site.name).exists()]
    failed = 0
    for site in missing:
        try:
            build(site, options.out / site.set / site.name, options.clones, options.remote)
        except (BuildError, OSError, re.error) as error:
            print(f"{site.name}: {error}", file=sys.stderr)
            failed += 1
    print(f"{len(missing) - failed} built, {len(sites) - len(missing)} already there, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
