// Strings become text nodes, never markup, so a title is shown as it was typed.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
function element(tag, attributes, ...children) {
  const node = fill(document.createElement(tag), attributes, children);
  // JupyterLab takes the arrow keys and Enter from any focused element that lacks this mark itself.
  if (node.tabIndex === 0) node.dataset.lmSuppressShortcuts = true;
  return node;
}
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const percent = (share) => `${Math.round(100 * share)}%`;
const bar = (share, ...marks) =>
  element("span", { class: "x-track" }, element("i", { style: `width:${100 * share}%` }), ...marks);
