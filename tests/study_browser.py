"""What the studies' browser tests share: a volunteer's steps in the real page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from studies import by_grade

from gistlab.study.definition import LETTERS
from gistlab.study.store import link


def address(server_link, study):
    return server_link.split("/?")[0] + link(study)


def heading(page):
    return page.locator("main h1")


def press(page, name):
    page.get_by_role("button", name=name).click()


def options(page):
    return page.locator(".options section").evaluate_all(
        "all => all.map(each => [...each.querySelectorAll('p')].map(p => p.textContent).join(' '))"
    )


def click_choices(page, places):
    """The same places for every criterion."""
    for number, group in enumerate(page.get_by_role("radiogroup").all()):
        group.get_by_role("radio", name=LETTERS[places[number % len(places)]]).click()


def type_choices(page, places):
    page.keyboard.type("".join(LETTERS[place] for place in places).lower() * page.locator("fieldset").count())


def step(page, action=None):
    """Do something that leads to another screen: by default, press Enter."""
    before = heading(page).inner_text()
    action() if action else page.keyboard.press("Enter")
    expect(heading(page)).not_to_have_text(before)


def judge_screen(page, judge=lambda page: by_grade(options(page)), keyboard=True):
    if page.locator("input[type=radio]:enabled").count():
        (type_choices if keyboard else click_choices)(page, judge(page))
    step(page, None if keyboard else page.locator("main .primary").click)


def axe_findings(page):
    violations = Axe().run(page).response["violations"]
    return [(found["id"], node["html"]) for found in violations for node in found["nodes"]]


def work_until(page, title, **how):
    expect(heading(page)).to_be_visible()
    while not heading(page).inner_text().startswith(title):
        judge_screen(page, **how)
