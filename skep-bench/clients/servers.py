"""What the checks share: the two servers of the home in SKEP_HOME, and how a result is compared."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit


@dataclass(frozen=True)
class Server:
    name: str
    host: str
    port: int
    password: str | None

    def uri(self, database: str) -> str:
        """For SQLAlchemy. PyHive sends a password only with the mechanisms CUSTOM and LDAP."""
        if self.password is None:
            return f"hive://bench@{self.host}:{self.port}/{database}"
        return f"hive://bench:{quote(self.password, safe='')}@{self.host}:{self.port}/{database}?auth=CUSTOM"


def skep(*arguments: str) -> str:
    return subprocess.run(["skep", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def both() -> tuple[Server, Server]:
    """Skep's endpoint, and the real HiveServer2."""
    services = [json.loads(line) for line in skep("status", "--format", "json").splitlines()]
    addresses = {service["service"]: service["address"] for service in services}
    token = Path(os.environ["SKEP_HOME"], "services/monitor/token").read_text().strip()

    def server(name: str, service: str, password: str | None) -> Server:
        address = urlsplit(addresses[service].removeprefix("jdbc:"))
        return Server(name, address.hostname, address.port, password)

    return server("Skep", "sql", token), server("HiveServer2", "hiveserver2", None)


def expect(what: str, actual: object, wanted: object) -> None:
    if actual != wanted:
        raise AssertionError(f"{what}: {actual!r}, where {wanted!r} is right")
    print(f"  ok  {what}", flush=True)
