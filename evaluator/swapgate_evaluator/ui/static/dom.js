// Building elements. Strings only ever become text nodes, except in `parse`.

export const $ = (id) => document.getElementById(id);

/** `h("p.note.warn", {title: "…"}, "text", child)`. Attributes are optional; falsy children are left out. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null && (value !== false || name.startsWith("aria-"))) {
      element.setAttribute(name, value);
    }
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const policy = globalThis.trustedTypes?.createPolicy("server", { createHTML: (html) => html });

/** Elements from HTML that the server's templates made, where all text is escaped. */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = policy?.createHTML(html) ?? html;
  return template.content;
}

/** Redraw a region, and give the focus back to the element of the same id. */
export function fill(id, ...children) {
  if (!$(id)) return; // an answer that came after its screen was left
  const focused = $(id).contains(document.activeElement) && document.activeElement.id;
  const scroll = scrollY;
  $(id).replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (scrollY !== scroll) scrollTo(scrollX, scroll);
  if (focused) $(focused)?.focus({ preventScroll: true });
}

export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);

export function button(label, key, onclick, attributes = {}) {
  const shortcut = key && (/^[A-Z]$/.test(key) ? `Shift+${key}` : key);
  const id = key && `key-${key}`;
  const all = { type: "button", id, onclick, "aria-keyshortcuts": shortcut, ...attributes };
  return h("button", all, label, key && kbd(shortcut.replace("Shift+", "⇧")));
}

export const tag = (text, tone = "plain") => h(`span.tag.${tone}`, text);
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounded to 0% or 100% unless it is. */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${Number((share * 100).toFixed(1))}%`;
}

export function bar(share, tone = "accent") {
  const part = h(`i.${tone}`);
  part.style.width = `${share * 100}%`;
  return h("span.bar", { "aria-hidden": true }, part);
}

export const turn = (role, ...content) => h("div.turn", h("span.role", role), h("div.text", { dir: "auto" }, content));

/** The last screen of a command that has ended. */
export function ending(title, text, tone) {
  fill("screen", h(`section.card.welcome.${tone}`, h("h1", title), h("p", text)));
  $("menu").remove();
}
