"""The launcher. The server's safe settings are in .streamlit/config.toml, which lies beside app.py."""

import errno
import os
import re
import socket
from pathlib import Path
from typing import Annotated

from typer import Option

from gistlab import settings
from gistlab.errors import InputError

_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 8501,
    public_url: Annotated[
        str | None,
        Option(envvar="GISTLAB_PUBLIC_URL", help="The address in volunteers' links; its host is allowed."),
    ] = None,
    browser: Annotated[bool, Option(help="Open the researcher's link.")] = True,
    public_demo: Annotated[
        bool, Option("--public-demo", help="Let anyone summarize, without the token.")
    ] = False,
) -> None:
    """Start the app, and print the researcher's link."""
    import tomllib

    from streamlit.web import cli

    folder = app_folder()
    hosts = tomllib.loads((folder / ".streamlit" / "config.toml").read_text("utf-8"))["server"][
        "allowedHosts"
    ]
    hosts += [socket.gethostname() if host in _EVERY_INTERFACE else host]
    flags = [f"--server.address={host}", f"--server.port={port}"]
    if public_url:
        if not (
            url := re.match(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(?=/|$)", public_url, re.IGNORECASE)
        ):
            raise InputError(f"The public URL must look like https://example.org, and not {public_url}.")
        hosts.append(url[1])
        flags.append(f"--server.corsAllowedOrigins={url[0]}")
    _check_free(host, port)
    settings.token()  # made now, so that a home folder that cannot be used is reported plainly
    os.environ |= {
        "GISTLAB_OPEN_BROWSER": "1" * browser,
        "GISTLAB_PUBLIC_DEMO": "1" * public_demo,
        "GISTLAB_PUBLIC_URL": public_url or "",
    }
    flags += [f"--server.allowedHosts={name}" for name in hosts]
    cli.main(["run", str(folder / "app.py"), *flags], prog_name="streamlit", standalone_mode=False)


def app_folder() -> Path:
    """Where app.py is: inside the installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "web" if (package / "web" / "app.py").exists() else package.parents[1]


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        in_use = "it is in use, perhaps by another gistlab; choose another with --port"
        reason = in_use if error.errno == errno.EADDRINUSE else str(error.strerror).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}.") from error
