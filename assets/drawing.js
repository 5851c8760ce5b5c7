// What every component needs. They draw what Python chose: nothing is selected or scored in the browser,
// and all text goes in as text.

function make(tag, attributes = {}, ...children) {
  const isSvg = ["line", "text", "polyline", "circle"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const tint = (colour) => `--colour: var(--c${colour % 7})`;

// An update replaces buttons, which would lose a click that has begun. So it waits for the click's end.
function drawing(root, drawer) {
  let pressed = false, waiting;
  const draw = (component) => {
    waiting = pressed ? component : undefined;
    if (component && !pressed) drawer.update(component);
  };
  root.addEventListener("pointerdown", ({ button }) => {
    if (button) return;
    pressed = true;
    const listening = new AbortController();
    const release = () => {
      listening.abort();
      setTimeout(() => ((pressed = false), draw(waiting)));
    };
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, release, { signal: listening.signal });
  });
  return draw;
}

function mount(Drawer) {
  const drawings = new WeakMap();
  return (component) => {
    const root = component.parentElement.querySelector("div");
    if (!drawings.has(root)) drawings.set(root, drawing(root, new Drawer(root)));
    drawings.get(root)(component);
  };
}
