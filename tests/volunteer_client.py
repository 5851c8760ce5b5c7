"""A simulated volunteer on the real page's WebSocket, speaking as a browser does. For load and crashes."""

import asyncio
import json
import re
import secrets
from urllib.parse import urlsplit
from urllib.request import urlopen

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

DROPPED = (OSError, WebSocketException)


class Tab:
    def __init__(self, url, cookie=None):
        self.url, self.cookie, self.socket, self.html = urlsplit(url), cookie, None, ""

    async def open(self):
        if self.cookie is None:
            with await asyncio.to_thread(urlopen, self.url.geturl()) as response:
                cookies = response.headers.get_all("set-cookie")
            self.cookie = "; ".join(cookie.split(";")[0] for cookie in cookies)
        self.socket = await connect(
            f"ws://{self.url.netloc}/_stcore/stream",
            origin=f"http://{self.url.netloc}",
            additional_headers={"Cookie": self.cookie},
            subprotocols=["streamlit"],
            proxy=None,
            open_timeout=60,
        )
        self.page = ""
        await self._run()
        return self

    async def start(self):
        """From consent to the first real item."""
        await self.open()
        for kind in ("consent", "begin", "practise", "resume"):
            await self.act(kind=kind, choices=[[0, 1]] * 5)
        return self

    @property
    def ticket(self):
        """That of the item on the screen, or 0."""
        return int(re.search(r'data-ticket="(\d+)"', self.html)[1])

    async def act(self, times=1, **action):
        """Returns the problem that the page would show, or a blank. Twice is a double click."""
        for _ in range(times - 1):
            await self._send(action | {"id": secrets.token_hex(8)})
        return await self._run(action | {"id": secrets.token_hex(8)})

    async def _send(self, action):
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = "volunteer", self.url.query
        state.page_script_hash = self.page
        if action:
            widget = state.widget_states.widgets.add(id=f"$$STREAMLIT_INTERNAL_KEY_{self.form}__events")
            widget.json_trigger_value = json.dumps([{"event": "action", "value": action}])
        await self.socket.send(message.SerializeToString())

    async def _run(self, action=None):
        await self._send(action)
        async with asyncio.timeout(60):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv())
                self.page = message.navigation.page_script_hash or self.page
                form = message.delta.new_element.bidi_component
                if form.id and (data := json.loads(form.json)):
                    self.form, self.html = form.id, data["html"]
                    if not action or data["reply"]["to"] == action["id"]:
                        return data["reply"]["problem"]
