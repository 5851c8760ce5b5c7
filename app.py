"""Navigation and roles."""

import streamlit as st
from starlette.middleware import Middleware

from pages.widgets.access import TokenMiddleware, announce, require_access


def main() -> None:
    st.set_page_config(page_title="gistlab", page_icon="✂️", layout="wide")
    pages = [
        st.Page("pages/long_document.py", title="Long document"),
    ]
    page = st.navigation(pages, position="top")
    require_access()
    page.run()


# Given a script and not a function, Streamlit would serve pages/ by itself, around the check above.
app = st.App(main, middleware=[Middleware(TokenMiddleware)], lifespan=announce)
