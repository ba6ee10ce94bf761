"""nginx on loopback, with a certificate that is made on the spot."""

import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

from tests.support import eventually
from tests.team import TOOLS

NGINX = shutil.which(TOOLS / "nginx/sbin/nginx") or shutil.which("nginx")
IS_AT_HAND = bool(NGINX and shutil.which("openssl"))
# Browsers take any name under .localhost for loopback, while the server has to be told of it.
NAME = "memory.localhost"
_CONFIG = """
user {user}; daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; scgi_temp_path unused; uwsgi_temp_path unused;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        client_max_body_size 8m;
        location / {{ proxy_pass {upstream}; proxy_set_header Host {host}; }}
        location /kyb/ {{ proxy_pass {upstream}/; proxy_set_header Host {host}; }}
    }}
}}
"""


@contextmanager
def in_front_of(client, folder, passes_host):
    """Give a client that reaches the same server through the proxy, which serves it under /kyb/ too."""
    folder.mkdir()
    trust = _make_certificate(folder)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    host = "$http_host" if passes_host else "$proxy_host"
    user = f"{pwd.getpwuid(os.getuid()).pw_name} {grp.getgrgid(os.getgid()).gr_name}"
    (folder / "nginx.conf").write_text(_CONFIG.format(user=user, port=port, upstream=client.url, host=host))
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            # nginx writes this file once it listens.
            eventually(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None
            yield client._replace(url=f"https://127.0.0.1:{port}", tls=trust)
        finally:
            process.terminate()


def _make_certificate(folder):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key.pem"
        f" -out certificate.pem -subj /CN={NAME} -addext subjectAltName=DNS:{NAME},IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / "certificate.pem")
