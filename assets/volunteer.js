// Shows the HTML that Python wrote, and reports what the volunteer does. Python checks and stores it.

const PATIENCE_MS = 8000;
const NO_REPLY = "That has not been saved yet: the server does not answer. Your choices are still here; please try again.";

// These outlive the element, which Streamlit may make anew when it reconnects.
let draft = { version: null, values: null };
let waiting = null;

export default function ({ data, parentElement, setTriggerValue }) {
  const screen = parentElement.querySelector(".screen");
  if (screen.dataset.version !== data.version) draw(screen, data);
  const form = screen.querySelector("form");

  function report(problem) {
    clearTimeout(waiting?.timer);
    screen.querySelector("form").removeAttribute("aria-busy");
    const alert = screen.querySelector(".problem");
    alert.textContent = problem ?? "";
    if (problem) alert.scrollIntoView({ block: "nearest" });
  }

  function send(action) {
    report("");
    form.setAttribute("aria-busy", "true");
    waiting = { id: `${Math.random()}`, timer: setTimeout(() => report(NO_REPLY), PATIENCE_MS) };
    setTriggerValue("action", { ...action, id: waiting.id });
  }

  if (waiting?.id === data.reply.to) {
    report(data.reply.problem);
    waiting = null;
  }
  form.oninput = () => (draft = { version: data.version, values: new FormData(form) });
  form.onsubmit = (event) => {
    event.preventDefault();
    const choices = [...form.querySelectorAll("fieldset")].map((question) =>
      [...question.querySelectorAll(":checked")].map((input) => Number(input.value)),
    );
    const { kind, ticket } = form.dataset;
    send({ kind, ticket: Number(ticket), choices, comment: form.elements.comment?.value });
  };
  form.onclick = (event) => {
    const button = event.target.closest("button");
    if (button && event.detail > 1) event.preventDefault(); // a double click's second half
    else if (button?.dataset.kind) send({ kind: button.dataset.kind, to: Number(button.dataset.to) });
  };
  form.onkeydown = (event) => {
    event.stopPropagation(); // Streamlit has shortcuts of its own.
    if (!(event.ctrlKey || event.metaKey || event.altKey || event.target.name === "comment")) shortcut(form, event);
  };
}

function draw(screen, { html, version }) {
  screen.innerHTML = html;
  screen.dataset.version = version;
  if (draft.version === version) {
    for (const [name, value] of draft.values) screen.querySelector("form").elements[name].value = value;
  } else {
    draft = { version: null, values: null };
    clearTimeout(waiting?.timer);
  }
  screen.querySelector("h1").focus({ preventScroll: true });
  screen.getRootNode().host.closest(".stMain")?.scrollTo(0, 0);
}

// A letter answers the question in focus, or else the first that is open, and moves on.
function shortcut(form, event) {
  if (event.key === "Enter" && event.target.matches("h1") && !event.repeat) form.querySelector(".primary")?.click();
  const groups = [...form.querySelectorAll(".choice")];
  const group = event.target.closest(".choice") ?? groups.find((each) => !each.querySelector(":checked")) ?? groups[0];
  const input = /^[a-z]$/i.test(event.key) && group?.querySelectorAll("input:enabled")[parseInt(event.key, 36) - 10];
  if (!input) return;
  input.click();
  const next = groups[groups.indexOf(group) + 1];
  (next?.querySelector(":checked") ?? next?.querySelector("input") ?? form.querySelector(".primary")).focus();
}
