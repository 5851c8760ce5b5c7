"""The Volunteer page: the only one that a study's link reaches. Its form is drawn from assets/volunteer.*."""

import logging
from collections.abc import Callable
from typing import Any

import streamlit as st

from gistlab.errors import InputError
from gistlab.study.database import IN_MEMORY, StoreError
from gistlab.study.store import Store
from gistlab.study.visit import Screen, Visit
from pages.widgets.access import is_researcher, volunteer_cookie
from pages.widgets.common import ASSETS, remember, show_problem
from pages.widgets.study_store import store
from pages.widgets.volunteer_form import volunteer_form

NOT_SAVED = "That could not be saved. Your choices are still here; please try again in a moment."


def find_visit(key: str, preview: bool, prolific_id: str) -> Visit:
    if (study := store().by_key(key)) is None:
        raise InputError("This link leads to no study. Please check that you have all of it.")
    if preview:
        scratch = Store(IN_MEMORY)
        return Visit(scratch, scratch.create(store().definition(study), "open"), "")
    if not volunteer_cookie():
        raise InputError("This study needs a cookie to keep your place. Please allow cookies, and reload.")
    return Visit(store(), study, volunteer_cookie(), prolific_id)


def acting(visit: Visit) -> Callable[[dict[str, Any]], None]:
    def act(action: dict[str, Any]) -> None:
        """The screen moves on only once the store has committed."""
        state = st.session_state
        try:
            state["screen"], state["problem"] = (visit, visit.act(action)), ""
        except InputError as error:
            state["problem"] = str(error)
        except StoreError as error:
            logging.getLogger(__name__).error("%s", error)
            state["problem"] = NOT_SAVED
        state["reply to"] = action.get("id")

    return act


def current_screen(visit: Visit) -> Screen:
    if st.session_state.get("screen", [None])[0] is not visit:
        st.session_state["screen"] = visit, visit.resume()
    return st.session_state["screen"][1]


def page() -> None:
    st.html(ASSETS / "volunteer_page.css")
    query = st.query_params
    link = query.get("study", ""), "preview" in query and is_researcher(), query.get("PROLIFIC_PID", "")
    try:
        visit = remember("visit", link, lambda: find_visit(*link))
        screen = current_screen(visit)
    except InputError as error:
        show_problem(str(error))
    except StoreError as error:
        logging.getLogger(__name__).error("%s", error)
        show_problem("The study cannot be reached just now. Any answers that you gave are kept.")
        st.button("Try again")
    else:
        reply = {"to": st.session_state.get("reply to"), "problem": st.session_state.get("problem")}
        volunteer_form(visit.definition, screen, link[1], reply, acting(visit))


page()
