"""Throw-away SQL servers on private sockets, and tables in them."""

import itertools
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from . import PATIENCE, wait_until


def tool(name, *folders):
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


class Database:
    """`settings` is its part of a source's entry."""

    def __init__(self, engine, name, **settings):
        self.engine, self.name, self.settings = engine, name, settings
        self.url = settings["url"]

    def run(self, script):
        return self.engine.run(script, self.name)

    def quote(self, name):
        mark = self.engine.QUOTE
        return mark + name.replace(mark, 2 * mark) + mark

    def literal(self, value):
        if isinstance(value, bytes):
            return self.engine.BYTES.format(value.hex())
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return "NULL" if value is None else str(value)

    def create(self, table, columns, rows):
        """`columns` maps each name to its type, in which BLOB is any database's bytes."""
        types = ", ".join(f"{self.quote(name)} {kind.replace('BLOB', self.engine.BLOB)}"
                          for name, kind in columns.items())
        values = [f"({', '.join(map(self.literal, row))})" for row in rows]
        self.run(f"CREATE TABLE {self.quote(table)} ({types});" + "".join(
            f"INSERT INTO {self.quote(table)} VALUES {', '.join(values[at:at + 5000])};\n"
            for at in range(0, len(values), 5000)))

    def source(self, table, **settings):
        return {**self.settings, "table": table, "id": "id", **settings}


class Engine:
    """Its folder has a short path, which a socket needs, and one that another user can reach."""

    QUOTE, BLOB, BYTES = '"', "BLOB", "x'{}'"
    process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="srugate-"))
        self.names = (f"library{n}" for n in itertools.count())
        # The servers will not run as root.
        self.as_owner = {"user": "nobody", "cwd": self.folder} if os.geteuid() == 0 else {}
        if self.as_owner:
            shutil.chown(self.folder, "nobody")
        self.install()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def install(self):
        pass

    def set_up(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, **self.as_owner)
        assert done.returncode == 0, done.stdout + done.stderr
        self.start()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.server(), stdout=log, stderr=log, **self.as_owner)
        wait_until(self.answers)

    def answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return subprocess.run(self.client(self.FIRST), input=b"",
                              capture_output=True).returncode == 0

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.STOP)
            self.process.wait(PATIENCE)

    def run(self, script, database=None):
        done = subprocess.run(self.client(database or self.FIRST), input=script,
                              capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    def create(self, options=""):
        name = next(self.names)
        self.run(f"CREATE DATABASE {name} {options};")
        return name


class SQLite(Engine):
    def run(self, script, database):
        with closing(sqlite3.connect(self.folder / database)) as connection:
            connection.executescript(script)

    def new(self):
        name = next(self.names) + ".db"
        return Database(self, name, url=f"sqlite:{self.folder / name}")


class PostgreSQL(Engine):
    BLOB, BYTES, FIRST, STOP = "bytea", r"'\x{}'", "postgres", signal.SIGINT

    @staticmethod
    def tool(name):
        return tool(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))

    def install(self):
        # A collation that is not the order of bytes, as most databases have.
        self.set_up(self.tool("initdb"), "--no-sync", "-U", "owner", "-A", "trust", "-E", "UTF8",
                    "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=cs",
                    self.folder / "data")

    def server(self):
        return [self.tool("postgres"), "-D", self.folder / "data", "-k", self.folder, "-h", "",
                "-p", "5432", "-F"]

    def address(self, database):
        return f"postgresql://owner@/{database}?host={self.folder}&port=5432"

    def client(self, database):
        return [self.tool("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1",
                self.address(database) + "&client_encoding=UTF8"]

    def new(self, options=""):
        name = self.create(options)
        return Database(self, name, url=self.address(name))

    def new_through_odbc(self):
        """It stands for the databases of which srugate knows no dialect."""
        name = self.create()
        return Database(self, name, user="owner", url="odbc:Driver=PostgreSQL Unicode;"
                        f"Servername={self.folder};Port=5432;Database={name}")

    def running(self):
        return self.run("SELECT query FROM pg_stat_activity"
                        " WHERE state = 'active' AND application_name = 'srugate'")


class MariaDB(Engine):
    QUOTE, BLOB, FIRST, STOP = "`", "LONGBLOB", "mysql", signal.SIGTERM
    PASSWORD = "p;w}d ž"

    def options(self):
        return ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}",
                "--innodb-log-file-size=4M", "--innodb-flush-log-at-trx-commit=0"]

    def install(self):
        self.set_up("mariadb-install-db", *self.options(), "--skip-test-db",
                    "--auth-root-authentication-method=normal")
        self.run(f"CREATE USER reader@localhost IDENTIFIED BY '{self.PASSWORD}';"
                 "GRANT SELECT ON *.* TO reader@localhost;")

    def server(self):
        return [tool("mariadbd", "/usr/sbin"), *self.options(), "--skip-networking",
                f"--socket={self.folder}/socket"]

    def client(self, database):
        return ["mariadb", "--no-defaults", f"--socket={self.folder}/socket", "-u", "root", "-nNB",
                "--default-character-set=utf8mb4", "--binary-mode",
                "--init-command=SET sql_mode = 'NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES'", database]

    def new(self, options="CHARACTER SET utf8mb4"):
        name = self.create(options)
        return Database(self, name, user="reader", password=self.PASSWORD,
                        url=f"odbc:Driver=MariaDB Unicode;Socket={self.folder}/socket;"
                        f"Database={name}")

    def running(self):
        return self.run("SELECT info FROM information_schema.processlist"
                        " WHERE user = 'reader' AND command <> 'Sleep'")
