"""Starting the dashboard's server from the command line."""

import socket
import threading
import time
import webbrowser

from diabcore.errors import InputError
from diabcore.paths import DASHBOARD

_LOOPBACK = ("127.0.0.1", "localhost")


def launch(host: str, port: int | None, open_browser: bool) -> None:
    from streamlit.web.cli import main as streamlit

    port = _free_port(host, [port] if port is not None else range(8501, 8601))
    name = "localhost" if host in (*_LOOPBACK, "0.0.0.0") else host
    options = [f"--server.address={host}", f"--server.port={port}", f"--browser.serverAddress={name}"]
    if host not in _LOOPBACK:
        options.append("--server.allowedHosts=*")
        addresses = " or ".join(f"http://{each}:{port}" for each in network_names(host))
        print(
            f"Serving the network at {addresses}\nAnyone who can reach it can use diabcore: "
            "there is no login, and uploads travel unencrypted. Each browser sees only its own data.",
            flush=True,
        )
    if open_browser:
        threading.Thread(target=_open_when_ready, args=(name, port), daemon=True).start()
    streamlit(["run", str(DASHBOARD / "app.py"), *options], standalone_mode=False)


def network_names(host: str) -> list[str]:
    """What others can type. Numbers come first, since a phone seldom knows a laptop by its name."""
    if host != "0.0.0.0":
        return [host]
    name = socket.gethostname()
    try:
        numbers = socket.gethostbyname_ex(name)[2]
    except OSError:
        numbers = []
    return [*(number for number in numbers if not number.startswith("127.")), name]


def _free_port(host: str, ports: list[int] | range) -> int:
    for port in ports:
        try:
            socket.create_server((host, port)).close()
        except (OSError, OverflowError) as error:
            reason = getattr(error, "strerror", None) or str(error)
        else:
            return port
    raise InputError(f"Cannot listen on {host}, port {port}: {reason}.")


def _open_when_ready(host: str, port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                break
        time.sleep(0.1)
    webbrowser.open(f"http://{host}:{port}")
