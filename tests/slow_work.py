"""Generators for the worker process to run."""

import os
import time

from gistlab.errors import ModelError


def count(limit):
    for number in range(limit):
        print("noise on standard output")
        time.sleep(0.01)
        yield number


def refuse():
    yield 0
    raise ModelError("It cannot be done.")


def crash():
    yield 0
    os._exit(1)


def hang():
    yield 1
    time.sleep(300)
