// Builds elements and words values. Strings only ever become text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);

  if (element instanceof type) return element;
  throw new Error(`The page has no ${id}.`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);

  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function showError(error) {
  find("alert", HTMLElement).hidden = false;
  find("alert-text", HTMLElement).textContent = messageOf(error);
}

export function hideError() {
  find("alert", HTMLElement).hidden = true;
}

/**
 * Runs what the user asked for, and shows what it throws in place of any earlier error.
 * @param {() => unknown} action
 */
export function attempt(action) {
  hideError();
  return Promise.resolve().then(action).catch(showError);
}

/**
 * @param {string} text
 * @param {string} label The same with its object, for a screen reader.
 * @param {() => unknown} action
 */
export function makeButton(text, label, action) {
  const button = make("button", { type: "button", "aria-label": label }, text);

  button.onclick = () => attempt(action);
  return button;
}

/**
 * @param {number} seconds
 * @param {number} decimals
 */
export function formatTime(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = String(Math.floor(rounded / 60) % 60);
  const rest = (rounded % 60).toFixed(decimals).replace(/^\d\b/, "0$&");

  return hours ? `${hours}:${minutes.padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** @param {string} text Such as 75.5 or 1:15,5. */
export function parseTime(text) {
  return text.replace(",", ".").split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
}

/** @param {number} bytes */
export function formatSize(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  const unit = ["B", "kB", "MB", "GB", "TB"][power];

  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${unit}`;
}
