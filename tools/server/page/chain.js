// The list of filters. Each change makes it send an "input" event, as its controls do.
import { makeControl } from "./controls.js";
import { find, make, makeButton } from "./dom.js";

/** @typedef {import("./api.js").Filter} Filter */

const list = find("chain", HTMLElement);
/** @type {WeakMap<Element, Filter>} */
const filters = new WeakMap();

/** @returns {Filter[]} */
export function getChain() {
  return Array.from(list.children).flatMap((item) => filters.get(item) || []);
}

function announce() {
  list.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * @param {Filter} filter
 * @param {import("./api.js").ElementKind} kind
 */
function makeItem(filter, kind) {
  /**
   * @param {string} text
   * @param {string} label
   * @param {() => unknown} change
   */
  const makeAction = (text, label, change) => makeButton(text, label, () => {
    change();
    announce();
  });
  // The neighbour moves, so that the button keeps the focus.
  const up = makeAction("↑", `Move ${kind.name} up`,
    () => item.previousSibling && item.after(item.previousSibling));
  const down = makeAction("↓", `Move ${kind.name} down`,
    () => item.nextSibling && item.before(item.nextSibling));
  const remove = makeAction("×", `Remove ${kind.name}`, () => {
    item.remove();
    find("element", HTMLElement).focus();
  });
  /** @type {HTMLElement} */
  const item = make("li", {}, make("fieldset", {},
    make("legend", {}, kind.name),
    make("div", { class: "bar" },
      make("span", { class: "detail" }, kind.summary), up, down, remove),
    ...kind.properties.map((property) => makeControl(property, filter))));

  filters.set(item, filter);
  return item;
}

/** @param {{name: string, summary: string}} entry */
function makeOption({ name, summary }) {
  return new Option(`${name}: ${summary}`, name);
}

/** @param {import("./api.js").Catalog} catalog */
export function startChain({ elements, presets }) {
  const presetMenu = find("preset", HTMLSelectElement);
  const elementMenu = find("element", HTMLSelectElement);
  /** @param {Filter} filter */
  const makeItems = (filter) => elements.filter((kind) => kind.name === filter.element)
    .map((kind) => makeItem({ ...filter }, kind));

  presetMenu.append(...presets.map(makeOption));
  presetMenu.oninput = () => {
    const preset = presets.find(({ name }) => name === presetMenu.value);

    list.replaceChildren(...(preset ? preset.filters.flatMap(makeItems) : []));
  };
  elementMenu.append(...elements.map(makeOption));
  find("add", HTMLElement).onclick = () => {
    list.append(...makeItems({ element: elementMenu.value }));
    announce();
  };
}
