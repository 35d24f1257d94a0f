// Element constructors. Strings become text nodes, so the user's text is never parsed as markup.

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function flattenChildren(child) {
  if (Array.isArray(child)) return child.flatMap(flattenChildren);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [String(child)] : [];
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function setChildren(parent, ...children) {
  parent.replaceChildren(...flattenChildren(children));
}

/**
 * A function value adds an event listener. A name that starts with `--` sets a CSS property.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function initializeElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0 || value === "") element.setAttribute(name, String(value));
  }
  setChildren(element, children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(name, attributes = {}, ...children) {
  return initializeElement(document.createElement(name), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Name
 * @param {Name} name
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  return initializeElement(element, attributes, children);
}

/**
 * @param {string[] | null} header
 * @param {Child[][]} rows
 */
export function renderTable(header, rows) {
  /** @type {(name: "th" | "td", cells: Child[]) => HTMLElement} */
  const renderRow = (name, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(name, {}, cell)),
    );
  const body = rows.map((cells) => renderRow("td", cells));
  return html("table", {}, header && renderRow("th", header), body);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child} description
 * @param {Child[]} children
 */
export function renderSection(id, title, description, ...children) {
  const introduction = description && html("p", { class: "introduction" }, description);
  return html("section", { id }, html("h2", {}, title), introduction, children);
}

/** @param {Child[]} children */
export const renderPanel = (...children) => html("div", { class: "panel" }, children);

/** @param {Child[]} children */
export const renderNotice = (...children) => html("div", { class: "notice" }, children);

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export function renderButton(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}
