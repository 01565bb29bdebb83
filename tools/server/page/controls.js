// The control for one property of a filter, chosen by its type.
import { make } from "./dom.js";
import { fillMenu } from "./files.js";

/**
 * @typedef {import("./api.js").Property} Property
 * @typedef {import("./api.js").Value} Value
 * @typedef {(value: Value | null) => void} Setter
 * @typedef {(property: Property, value: Value | null, set: Setter) => HTMLElement[]} Maker
 */

const POSITIONS = 200;
// Where a property allows almost any number, the slider covers this much. The field takes the rest.
const WIDEST = 2000;

/** @type {Maker} */
function makeNumber(property, value, set) {
  const isWhole = property.type === "integer";
  const low = Math.max(property.min, -WIDEST);
  const span = Math.min(property.max, WIDEST) - low;
  const positions = isWhole ? Math.min(span, POSITIONS) : POSITIONS;
  // A default near the low end gets more of the track around it.
  const isCurved = span > (isWhole ? POSITIONS : 1) && Number(property.default) - low <= span / 4;
  const power = isCurved ? 2 : 1;
  const slider = make("input", { type: "range", max: positions });
  const field = make("input", {
    type: "number", min: property.min, max: property.max, step: isWhole ? 1 : "any", required: "",
    "aria-label": `${property.name}, as a number`,
  });

  /** @param {number} number */
  function take(number) {
    slider.setAttribute("aria-valuetext", `${number}`);
    set(number);
  }
  function follow() {
    const part = Math.max(field.valueAsNumber - low, 0) / span;

    slider.valueAsNumber = Math.round(positions * part ** (1 / power));
    take(field.valueAsNumber);
  }

  slider.oninput = () => {
    const exact = low + span * (slider.valueAsNumber / positions) ** power;
    const rounded = isWhole ? Math.round(exact) : Number(Number(exact.toFixed(9)).toPrecision(3));

    field.valueAsNumber = Math.min(Math.max(rounded, property.min), property.max);
    take(field.valueAsNumber);
  };
  field.oninput = () => field.validity.valid && follow();
  field.value = `${value}`;
  follow();
  return [slider, field];
}

/** @type {Record<string, Maker>} */
const MAKERS = {
  number: makeNumber,
  integer: makeNumber,
  boolean(property, value, set) {
    const box = make("input", { type: "checkbox" });

    box.checked = Boolean(value);
    box.oninput = () => set(box.checked);
    return [box];
  },
  choice(property, value, set) {
    const menu = make("select", {}, ...property.choices.map((choice) => new Option(choice)));

    menu.value = `${value}`;
    menu.oninput = () => set(menu.value);
    return [menu];
  },
  color(property, value, set) {
    const digits = Number(value).toString(16).padStart(8, "0");
    const well = make("input", { type: "color", value: `#${digits.slice(2)}` });

    well.oninput = () => set(parseInt(digits.slice(0, 2) + well.value.slice(1), 16));
    return [well];
  },
  numbers(property, value, set) {
    const field = make("input", { type: "text", value: `${value}`, required: "" });

    field.oninput = () => set(field.value);
    return [field];
  },
  file(property, value, set) {
    const menu = make("select", { "data-kind": property.kind });

    fillMenu(menu);
    menu.value = value ? `${value}` : "";
    menu.oninput = () => set(menu.value ? Number(menu.value) : null);
    return [menu];
  },
};

let count = 0;

/**
 * The control writes to the filter, which has only the values that are not the defaults.
 * @param {Property} property
 * @param {import("./api.js").Filter} filter
 */
export function makeControl(property, filter) {
  const name = property.name;
  const parts = MAKERS[property.type](property, name in filter ? filter[name] : property.default,
    (value) => {
      if (value === null || value === property.default) delete filter[name];
      else filter[name] = value;
    });

  parts[0].id = `control-${++count}`;
  parts[0].dataset.property = name;
  return make("div", { class: "control", title: property.summary },
    make("label", { for: parts[0].id }, name), ...parts);
}
