// The form for one check, built from its JSON Schema, with its rates measured while typing.

import { ask } from "./dialog.js";
import { h, counted, percent } from "./dom.js";

const LABELS = { when: "Applies to", measured: null, check: null };
const spoken = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()).replace(/^Json/, "JSON");

/** An input for one field, and a function that reads it. `undefined` leaves the default. */
function control(schema, value, required) {
  const { type, items, enum: choices } = schema.anyOf?.[0] ?? schema;
  if (choices) {
    const blank = schema.default === null && h("option", { value: "" }, "Every case");
    const select = h("select", blank, choices.map((c) => h("option", { value: c, selected: c === value }, spoken(c))));
    return [select, () => select.value || undefined];
  }
  if (type === "boolean") {
    const box = h("input", { type: "checkbox", checked: value });
    return [box, () => box.checked];
  }
  if (items?.enum) {
    const boxes = items.enum.map((c) => h("input", { type: "checkbox", value: c, checked: value?.includes(c) }));
    const group = h("span.choices", boxes.map((box) => h("label", box, spoken(box.value))));
    return [group, () => boxes.filter((box) => box.checked).map((box) => box.value)];
  }
  const [input, parse] = textControl(type, value);
  input.required = required;
  const initial = input.value;
  // An input cannot hold every value, such as a line break, so an untouched one keeps its own.
  return [input, () => (input.value === initial ? value : input.value ? parse(input.value) : undefined)];
}

function textControl(type, value) {
  if (type === "array") {
    const lines = h("textarea", { rows: 3, placeholder: "One on each line" }, value?.join("\n"));
    return [lines, (text) => text.split("\n").map((line) => line.trim()).filter(Boolean)];
  }
  if (type === "object") {
    return [h("textarea.code", { rows: 4, placeholder: "JSON" }, value && JSON.stringify(value, null, 2)), parseJson];
  }
  if (type === "string") return [h("input", { value, spellcheck: "false" }), String];
  return [h("input", { type: "number", step: type === "integer" ? 1 : "any", value }), Number];
}

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('That is not valid JSON. Names and text go in double quotes, as in {"total": 0.5}.');
  }
}

function outcome({ claim, measured, applies, problem }) {
  const rates = `Applies to ${counted(applies, "case")}. Passes ${percent(measured.recorded_pass)} of their recorded answers, and catches ${percent(measured.faults_caught)} of seeded faults.`;
  return [h("strong", claim), problem && h("p.toned.fail", problem), applies && h("p.soft", rates)].filter(Boolean);
}

/** `current` is the check to edit, or undefined for a new one. */
export async function editCheck(kinds, current, { id, measure, save }) {
  const options = Object.keys(kinds).sort().map((name) => h("option", { value: name }, spoken(name)));
  const kind = h("select", { onchange: draw }, options);
  const inputs = h("div");
  const preview = h("div.preview", { role: "status" });
  let readers, timer, asked = 0;
  kind.value = current?.check ?? "contains";

  const read = () => Object.fromEntries([["check", kind.value], ...readers.map(([name, value]) => [name, value()])]);

  function draw() {
    const { properties, required = [] } = kinds[kind.value];
    const values = kind.value === current?.check ? current : { when: current?.when };
    const names = Object.keys(properties).filter((name) => LABELS[name] !== null);
    names.sort((a, b) => (a === "when") - (b === "when"));
    readers = [];
    inputs.replaceChildren(...names.map((name) => {
      const schema = properties[name];
      const [input, value] = control(schema, values[name] ?? schema.default ?? undefined, required.includes(name));
      readers.push([name, value]);
      const hint = schema.description && h("small", schema.description.replaceAll("`", ""));
      return h(input.matches("span") ? "div.field" : "label.field", h("span", LABELS[name] ?? spoken(name)), input, hint);
    }));
    remeasure();
  }

  function remeasure() {
    const mine = ++asked;
    clearTimeout(timer);
    timer = setTimeout(async () => {
      let shown = [h("p.soft", "Fill it in to see what it would do.")];
      try {
        if (!inputs.querySelector(":invalid")) shown = outcome(await measure(read()));
      } catch (error) {
        shown = [h("p.toned.warn", error.message)];
      }
      if (mine === asked) preview.replaceChildren(...shown);
    }, 150);
  }

  inputs.oninput = remeasure;
  draw();
  const content = [h("label.field", h("span", "Kind"), kind), inputs, preview];
  const [title, label] = current ? ["Edit the check", "Keep"] : ["Add a check", "Add"];
  await ask({ id, title, content, label, submit: async () => save(read()) });
  if (current) inputs.querySelector("input, textarea, select").focus();
}
