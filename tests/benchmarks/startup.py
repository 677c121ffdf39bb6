"""How soon `guardian serve` answers, and how much memory all its processes hold once idle."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.processes import Site, wait_until

RESTARTS = 3
PAGES = ("/", "/replies/", "/threads/", "/admin/")


def start(site):
    began = time.monotonic()
    server = site.serve()
    site.request("GET", "/healthz").raise_for_status()
    answering = time.monotonic() - began
    server.wait_for("The worker is ready")
    return server, (answering, time.monotonic() - began)


def megabytes(server):
    """Resident memory, which counts the pages that processes share once for each."""
    pids = ",".join(map(str, [server.pid, *server.children]))
    return sum(map(int, subprocess.check_output(["ps", "-o", "rss=", "-p", pids]).split())) / 1024


def use(site):
    """Load what real use loads, so that the idle figure is not flattered."""
    key, browser = site.bot(), site.log_in()
    site.request("POST", "/api/v1/threads/a/replies", key=key, json={"text": "At ten. 🙂"}).raise_for_status()
    for path in PAGES:
        browser.get(site.url + path).raise_for_status()
    wait_until(lambda: site.sql("SELECT count(*) FROM conversations_screening") == [(1,)])


def main():
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder), fresh=True) as site:
        server, first = start(site)
        restarts = []
        for _ in range(RESTARTS):
            server.terminate()
            server.wait()
            server, seconds = start(site)
            restarts.append(seconds)
        use(site)
        later = [statistics.median(column) for column in zip(*restarts, strict=True)]
        for name, (answering, working) in (("First start", first), ("Restart", later)):
            print(f"{name}: answers after {answering:.1f} s, worker ready after {working:.1f} s")
        print(f"Idle after use: {megabytes(server):.0f} MB in {1 + len(server.children)} processes")


if __name__ == "__main__":
    main()
