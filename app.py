"""Navigation and roles."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

import streamlit as st
from starlette.middleware import Middleware

from pages.widgets.access import TokenMiddleware, announce, is_researcher, may_summarize, require_access
from pages.widgets.experiment_downloads import SUMMARIES
from pages.widgets.study_downloads import DOWNLOADS
from pages.widgets.warm_up import warming_up


def main() -> None:
    st.set_page_config(page_title="gistlab", page_icon="✂️", layout="wide")
    private: Literal["visible", "hidden"] = "visible" if is_researcher() else "hidden"
    experiments = st.Page("pages/experiments.py", title="Experiments", visibility=private)
    studies = st.Page("pages/studies.py", title="Studies", visibility=private)
    volunteer = st.Page("pages/volunteer.py", title="Volunteer", visibility="hidden")
    pages = [
        st.Page("pages/long_document.py", title="Long document"),
        st.Page("pages/multiple_documents.py", title="Multiple documents"),
        experiments,
        studies,
        volunteer,
    ]
    page = st.navigation(pages, position="top" if may_summarize() else "hidden")
    if page is not volunteer:  # whose link is its key
        require_access(researcher=page in (experiments, studies))
    page.run()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    async with announce(app):
        with warming_up():
            yield


# Given a script and not a function, Streamlit would serve pages/ by itself, around the check above.
app = st.App(main, routes=[DOWNLOADS, SUMMARIES], middleware=[Middleware(TokenMiddleware)], lifespan=lifespan)
