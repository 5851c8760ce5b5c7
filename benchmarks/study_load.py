"""Simulated volunteers on the real page's connection, while the Long document page has a model at work.

Prints how quickly answers were confirmed, and checks that each is stored exactly once. Some are sent twice at
once, and some from a second tab as well. Set GISTLAB_DATABASE_URL to use PostgreSQL.
"""

import argparse
import asyncio
import os
import random
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]) + "/tests")

from running_app import chromium, free_port, server_process
from studies import SYSTEMS, stored
from volunteer_client import DROPPED, Tab

from gistlab.settings import DEFAULT_MODEL
from gistlab.study.definition import Item, Settings
from gistlab.study.design import design
from gistlab.study.store import Store, link


def sample_study(volunteers, rounds):
    """With sources and summaries of a real size."""
    source = (ROOT / "assets/samples/street-trees.txt").read_text(encoding="utf-8")
    summaries = {name: " ".join(source.split()[200 * n : 200 * n + 200]) for n, name in enumerate(SYSTEMS)}
    items = [Item(id=str(n), documents=(source,), summaries=summaries) for n in range(rounds)]
    return design(items, Settings(name="Simulated load", judgements=volunteers, per_volunteer=rounds))


async def volunteer(url, number, arguments, ready, delays, sent):
    chance = random.Random(number)
    await asyncio.sleep((offset := chance.uniform(0, arguments.every)) / 2)
    tab = await Tab(url).start()
    await ready.wait()
    for turn in range(arguments.rounds):
        await asyncio.sleep(arguments.every if turn else offset)
        choices, name = [chance.sample(range(4), 2) for _ in range(5)], f"simulated {number} {turn}"
        action = {"kind": "answer", "ticket": tab.ticket, "choices": choices, "comment": name}
        start, sent[name] = time.perf_counter(), tuple(map(tuple, choices))
        while True:
            with suppress(*DROPPED):
                if not await tab.act(times=1 + (chance.random() < 0.1), **action):
                    break
            await asyncio.sleep(1)  # and try again, as the page asks
            with suppress(*DROPPED):
                await tab.open()
        delays.append(time.perf_counter() - start)
        if chance.random() < 0.05:
            with suppress(*DROPPED):
                await (await Tab(url, tab.cookie).open()).act(**action)


def keep_model_busy(address, model, stop, busy):
    """Asks for new views whenever the last are written, and notes each second whether some are on the way."""
    with chromium() as browser:
        page, seed = browser.new_page(), 0
        while not stop.wait(1):
            busy.append(page.get_by_role("progressbar").count() > 0)
            if not busy[-1]:
                with suppress(Exception):  # The server may just have been killed.
                    page.goto(f"{address}&model={model}&rounds=20&seed={(seed := seed + 1)}")
                    page.get_by_role("progressbar").wait_for(timeout=20_000)


async def run(arguments, servers):
    store, port = Store(), free_port()
    study = store.create(sample_study(arguments.volunteers, arguments.rounds), "open")
    address, process = servers.enter_context(server_process(port=port))
    url, delays, sent, busy, stop = address.split("/?")[0] + link(study), [], {}, [], threading.Event()
    servers.callback(stop.set)
    if arguments.model != "none":
        threading.Thread(target=keep_model_busy, args=(address, arguments.model, stop, busy)).start()
        async with asyncio.timeout(120):  # It runs out if the model has not been downloaded.
            while not any(busy):
                await asyncio.sleep(1)
        busy.clear()
    ready = asyncio.Barrier(arguments.volunteers)
    crowd = asyncio.gather(
        *(volunteer(url, n, arguments, ready, delays, sent) for n in range(arguments.volunteers))
    )
    if arguments.kill:
        while len(delays) < arguments.volunteers * arguments.rounds / 2 and not crowd.done():
            await asyncio.sleep(0.05)
        process.kill()
        process.wait()
        await asyncio.to_thread(servers.enter_context, server_process(port=port))
    await crowd

    exact = sorted((a.comment, a.choices) for a in stored(store, study)) == sorted(sent.items())
    print(f"Answers sent: {len(sent)}. Each stored exactly once: {exact}.")
    print(f"Confirmed within 1 s: {np.mean(np.array(delays) <= 1):.1%}.")
    print(
        "Seconds: median {:.3f}, 95th percentile {:.3f}, most {:.3f}.".format(
            *np.percentile(delays, [50, 95, 100])
        )
    )
    print(f"A model was at work in {np.mean(busy or [0]):.0%} of the looks at its page.")
    store.delete(study.id)
    return exact


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--volunteers", type=int, default=100)
    parser.add_argument("--every", type=float, default=20, help="seconds between one volunteer's answers")
    parser.add_argument("--rounds", type=int, default=5, help="answers from each")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="already downloaded; or none")
    parser.add_argument("--kill", action="store_true", help="kill -9 the server halfway, and start it again")
    with tempfile.TemporaryDirectory() as home, ExitStack() as servers:
        os.environ["GISTLAB_HOME"] = home
        sys.exit(not asyncio.run(run(parser.parse_args(), servers)))
