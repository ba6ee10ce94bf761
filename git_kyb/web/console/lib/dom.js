// Elements are built, never parsed from HTML, so an entry's text can only ever be text.

const SVG = "http://www.w3.org/2000/svg";

/** h("a.chip", { href }, "text", child). The attributes may be left out; `onclick` and its kin listen. */
export function h(selector, ...rest) {
  return built((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return built((tag) => document.createElementNS(SVG, tag), selector, rest);
}

function built(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const node = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The content security policy forbids the style attribute, but not its object model.
    else if (name === "style") Object.entries(value).forEach((pair) => node.style.setProperty(...pair));
    else node.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) node.classList.add(...classes);
  return fill(node, rest);
}

/** Replaces the children. Lists are flattened, and what a false condition left is skipped. */
export function fill(node, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

/** `choices` are [value, label] pairs. A value that they lack is offered too. */
export function select(attributes, choices, value) {
  const all = !value || choices.some(([own]) => own === value) ? choices : [...choices, [value, value]];
  const options = all.map(([own, label]) => h("option", { value: own, selected: own === value }, label));
  return h("select", attributes, options);
}

export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(event.target);
  };
  return h(selector, { onsubmit }, ...children);
}
