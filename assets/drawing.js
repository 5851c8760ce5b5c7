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

function mount(Drawer) {
  const drawers = new WeakMap();
  return (component) => {
    const root = component.parentElement.querySelector("div");
    if (!drawers.has(root)) drawers.set(root, new Drawer(root));
    drawers.get(root).update(component);
  };
}
