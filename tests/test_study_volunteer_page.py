import sqlite3
from contextlib import closing

import pytest
from conftest import until
from playwright.sync_api import expect
from running_app import SERVE, STREAMLIT_RUN, free_port, server, server_process
from studies import SYSTEMS, finish, join, made_study, stored
from study_browser import (
    address,
    axe_findings,
    click_choices,
    heading,
    judge_screen,
    options,
    press,
    step,
    type_choices,
    work_until,
)

from gistlab.study.design import design
from gistlab.study.store import Store

HOSTILE = '<img src="/seen.png" onerror="document.title=1"> ![x](/seen.png) $x^2$ =1+1 **bold** {{ 7*7 }}'


@pytest.fixture(scope="module")
def link():
    with server() as running:
        yield running


@pytest.fixture(scope="module")
def store():
    return Store()


def test_no_systems_name_reaches_a_volunteer_who_works_by_keyboard_to_the_completion_code(page, link, store):
    study = store.create(made_study(2, name=" or ".join(SYSTEMS), completion_code="C0DE", checks=1), "open")
    frames, responses = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.on("response", lambda response: responses.append(response))
    page.goto(address(link, study) + "&PROLIFIC_PID=abc123")
    work_until(page, "Thank you")
    expect(page.get_by_role("link", name="Return to Prolific")).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=C0DE"
    )
    received = b"".join([*frames, *(response.body() for response in responses if response.ok)])
    assert b"summary of grade 3" in received
    assert not [name for name in SYSTEMS if name.encode() in received]
    (volunteer,) = store.archive(study.id).volunteers
    assert volunteer.prolific_id == "abc123"
    assert [a.shown[a.choices[4][0]] for a in volunteer.assignments if not a.is_check] == [SYSTEMS[0]] * 2


def test_a_double_click_two_tabs_and_going_back_each_leave_one_answer(page, link, store):
    study = store.create(made_study(3, checks=0), "open")
    page.goto(address(link, study))
    work_until(page, "Item 1")
    expect(page.locator("input:checked")).to_have_count(0)
    other = page.context.new_page()
    other.goto(page.url)
    expect(heading(other)).to_have_text("Item 1 of 3")
    page.bring_to_front()
    type_choices(page, [0, 1])
    step(page, page.get_by_role("button", name="Save and continue").dblclick)
    type_choices(other, [0, 1])
    step(other)
    expect(heading(other)).to_have_text("Item 2 of 3")
    assert [a.choices for a in stored(store, study)] == [((0, 1),) * 5]

    other.close()
    page.bring_to_front()
    press(page, "Back")
    expect(page.locator("input:checked")).to_have_count(10)
    click_choices(page, [2, 2])
    page.get_by_label("Comment").fill("a change of mind")
    press(page, "Save and continue")
    expect(page.get_by_role("alert")).to_contain_text("must differ")
    click_choices(page, [2, 3])
    step(page, lambda: press(page, "Save and continue"))
    assert [(a.choices, a.comment) for a in stored(store, study)] == [(((2, 3),) * 5, "a change of mind")]

    press(page, "Withdraw")
    press(page, "Delete my answers")
    expect(heading(page)).to_have_text("You have withdrawn")
    assert store.archive(study.id).volunteers == ()


def test_an_answer_that_cannot_be_saved_stays_on_screen_and_none_is_lost_to_a_killed_server(
    page, store, home
):
    study, port = store.create(made_study(3, checks=0), "open"), free_port()
    with server_process(port=port) as (link, process):
        page.goto(address(link, study))
        work_until(page, "Item 1")
        type_choices(page, [1, 2])
        with closing(sqlite3.connect(home / "studies.sqlite")) as hog:
            hog.execute("BEGIN IMMEDIATE")
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_contain_text("could not be saved")
        expect(page.locator("input:checked")).to_have_count(10)
        step(page)
        texts = options(page)
        type_choices(page, [3, 0])
        process.kill()
    page.keyboard.press("Enter")
    expect(page.locator("main").get_by_role("alert", include_hidden=True)).to_contain_text("not been saved")
    with server(port=port):
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.locator("[data-test-connection-state=CONNECTED]")).to_be_attached()
        assert until(lambda: options(page)) == texts  # there are none while the form is made anew
        step(page, lambda: press(page, "Save and continue"))
        page.reload()
        expect(heading(page)).to_have_text("Item 3 of 3")
    assert [a.choices[0] for a in stored(store, study)] == [(1, 2), (3, 0)]


def test_hostile_text_stays_text_for_volunteers_and_the_researcher(page, link, store):
    plain = made_study(2, systems=(HOSTILE, "plain"))
    fields = {"name": HOSTILE, "consent": HOSTILE, "instructions": HOSTILE, "checks": 0}
    settings = type(plain.settings)(criteria=[{"name": HOSTILE[:60], "definition": HOSTILE}], **fields)
    items = [
        item.model_copy(
            update={
                "documents": (HOSTILE,),
                "summaries": {n: f"{s} {HOSTILE}" for n, s in item.summaries.items()},
            }
        )
        for item in plain.items
    ]
    study, fetched = store.create(design(items, settings), "open"), []
    finish(join(store, study, "other"), comment=HOSTILE)
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(address(link, study))
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    work_until(page, "Item 1")
    assert [text.endswith(HOSTILE) for text in options(page)] == [True, True]
    page.goto(link.replace("/?", "/studies?") + f"&study={study.id}")
    expect(page.locator(".plot").get_by_text(HOSTILE).first).to_be_attached()
    for tab, region in [("Scores", "Scores"), ("Volunteers", "Comments")]:
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("region", name=region)).to_contain_text(HOSTILE)
    assert not [url for url in fetched if "seen.png" in url]


@pytest.mark.parametrize("start", [[*SERVE], [*STREAMLIT_RUN]], ids=["gistlab serve", "streamlit run"])
def test_without_the_token_no_study_page_download_or_preview_opens(page, store, start):
    study = store.create(made_study(name="Secret plans"))
    # Even a public demo, which opens the summarizing pages.
    with server(start, *["--public-demo"] * (start == SERVE)) as link:
        root = link.split("/?")[0]
        page.goto(f"{root}/studies?study={study.id}")
        expect(page.get_by_text("This app is private")).to_be_visible()
        assert "Secret plans" not in page.content()
        assert page.request.get(f"{root}/export/{study.id}/study").status == 403
        page.goto(address(link, study) + "&preview=1")
        expect(heading(page)).to_have_text("Not open yet")
        page.goto(f"{root}/volunteer?study={study.id}")
        expect(page.get_by_role("alert")).to_contain_text("leads to no study")
        assert "gistlab" not in page.evaluate("document.cookie")

        page.request.get(link)
        assert "Secret plans" in page.request.get(f"{root}/export/{study.id}/study").text()
        page.goto(address(link, study) + "&preview=1")
        work_until(page, "Item 2")
        assert store.archive(study.id).volunteers == ()


@pytest.mark.parametrize(("theme", "width"), [("light", 1366), ("dark", 375)])
def test_axe_finds_nothing_on_any_screen(page, link, store, theme, width):
    study = store.create(made_study(1, checks=0, completion_code="C0DE"), "open")
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(address(link, study))
    found = {}
    while (title := heading(page).inner_text()) not in found:
        if title.startswith("Item"):
            type_choices(page, [0, 0])
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_contain_text("must differ")
        found[title] = axe_findings(page)
        if title != "Thank you":
            judge_screen(page, keyboard=False)
    press(page, "Withdraw")
    found["Withdraw"] = axe_findings(page)
    assert len(found) == 7 and not any(found.values()), found
