"""A web site that a test writes, served by nginx on loopback."""

import itertools
import os
import shutil
from collections import namedtuple
from urllib.request import ProxyHandler, build_opener

from .servers import Server

Request = namedtuple("Request", "path status bytes agent")
CONFIG = """daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
  types { text/html html; text/css css; text/plain txt; text/xml xml; image/png png; image/gif gif;
          image/jpeg jpg; image/svg+xml svg; application/pdf pdf; application/gzip gz;
          application/javascript js; }
  default_type application/octet-stream;
  log_format brief '$request_uri\\t$status\\t$body_bytes_sent\\t$http_user_agent';
  access_log access.log brief;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {
    listen 127.0.0.1:%d %s; root "%s";
    location = /.ready { access_log off; return 204; }
    %s
  }
}
"""


def page(title, body="", links=(), head=""):
    anchors = "".join(f'<a href="{each}">link</a> ' for each in links)
    return (f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>{head}</head>'
            f"<body><p>{body}</p>{anchors}</body></html>")


class Site(Server):
    """`files` maps paths to texts or bytes, and `rules` are lines for nginx's server block.

    With `root`, it serves a folder that exists already.
    """

    def __init__(self, folder, files=None, rules="", root=None):
        super().__init__()
        self.folder, self.root = folder, root or folder / "root"
        self.base = f"http://127.0.0.1:{self.port}"
        self.times = itertools.count(1_600_000_000, 60)
        folder.mkdir(parents=True, exist_ok=True)
        self.root.mkdir(exist_ok=True)
        self.write(files or {})
        self.restart(rules)

    def restart(self, rules="", options=""):
        if hasattr(self, "process"):
            self.stop()
        (self.folder / "nginx.conf").write_text(CONFIG % (self.port, options, self.root, rules))
        self.start([shutil.which("nginx") or "/usr/sbin/nginx", "-p", self.folder, "-e",
                    "error.log", "-c", "nginx.conf"])

    def url(self, path=""):
        return f"{self.base}/{path.lstrip('/')}"

    def write(self, files):
        """None removes a file. Each file gets a later time, from which nginx makes its ETag."""
        for path, content in files.items():
            file = self.root / path.lstrip("/")
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
            os.utime(file, (next(self.times),) * 2)

    def harvest(self, path="", **settings):
        """An entry for `harvest:` that crawls it without a delay."""
        return {"site": self.url(path), "delay": 0, "retries": 0,
                **{key.replace("_", "-"): value for key, value in settings.items()}}

    def requests(self):
        """Those since the last call. nginx has logged them once it answers a further one."""
        build_opener(ProxyHandler({})).open(self.url(".ready")).close()
        log = self.folder / "access.log"
        rows = [line.split("\t") for line in log.read_text().splitlines()]
        log.write_text("")
        return [Request(path, int(status), int(size), agent) for path, status, size, agent in rows]
