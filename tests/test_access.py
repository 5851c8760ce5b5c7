import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from running_app import SERVE, STREAMLIT_RUN, server


def upgrade_status(link, host):
    """The server's answer to a page's connection that names this host."""
    port = urlsplit(link).port
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(
            f"GET /_stcore/stream HTTP/1.1\r\nHost: {host}:{port}\r\nOrigin: http://{host}:{port}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        return int(connection.recv(100).split()[1])


@pytest.mark.parametrize("start", [SERVE, STREAMLIT_RUN], ids=["gistlab serve", "streamlit run"])
def test_from_the_first_request_only_the_token_opens_the_app(page, start, tmp_path, home):
    with server(start, folder=tmp_path) as link:
        address, token = link.split("/?token=")
        assert (address.rsplit(":", 1)[0], token) == ("http://127.0.0.1", (home / "token").read_text())
        for path in ("/long_document", "/", "/?token=wrong"):
            page.goto(address + path)
            expect(page.get_by_text("This app is private")).to_be_visible()
            expect(page.locator(".explorer")).to_have_count(0)
        assert page.request.put(f"{address}/_stcore/upload_file/a/b").text() == "This app is private."
        assert (upgrade_status(link, "localhost"), upgrade_status(link, "rebound.example")) == (101, 403)

        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{link}&model=none")
        expect(page.locator(".summary li").first).to_be_visible()
        assert token not in page.url and "gistlab" not in page.evaluate("document.cookie")
        page.reload()
        expect(page.locator(".summary li").first).to_be_visible()
        assert all(url.startswith((address, "blob:", "data:")) for url in requests)


def test_a_public_demo_lets_visitors_summarize_but_not_choose_or_download_models(page, tmp_path, tiny_model):
    flags = ["--public-demo", "--public-url", "https://demo.example"]
    with server(SERVE, *flags, HF_HUB_CACHE=str(tmp_path)) as link:
        page.goto(f"{link.split('?')[0]}?model={tiny_model}")
        expect(page.locator(".origin")).to_contain_text("Extractive")
        page.get_by_text("Expert settings").click()
        expect(page.get_by_text("Rounds of views")).to_be_visible()
        expect(page.get_by_role("textbox", name="Model")).to_have_count(0)
        expect(page.get_by_text("Download the model")).to_have_count(0)
        expect(page.get_by_role("progressbar")).to_have_count(0)
        assert upgrade_status(link, "demo.example") == 101
