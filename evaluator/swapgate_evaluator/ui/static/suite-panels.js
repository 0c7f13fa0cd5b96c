// Drawing a suite. `on` holds what each control does.

import { bar, button, counted, h, kbd, number, parse, percent, tag, turn } from "./dom.js";

const ONCE = { "data-once": true };

const toneOf = (share) => (share >= 0.9 ? "pass" : share >= 0.6 ? "warn" : "fail");
const rate = (share, tone) => h("span.share", bar(share, tone), percent(share));

function list(name, { at, total, rows }, go, content) {
  const [first, last] = [rows[0].at, rows.at(-1).at];
  const step = (label, sign, to) =>
    h("button", { id: `${label}-${name}`, "data-repeats": true, "aria-label": `${label} page of ${name}`, disabled: to < 0 || to >= total, onclick: () => go(to) }, sign);
  const item = (row) => h("li", h("button.row", { id: `${name}-${row.at}`, "aria-current": row.at === at, onclick: () => go(row.at) }, content(row)));
  const range = `${number(first + 1)}–${number(last + 1)} of ${number(total)}`;
  return [
    h("ol.rows", { "aria-label": name }, rows.map(item)),
    rows.length < total && h("div.pager", step("Previous", "‹", first - 1), range, step("Next", "›", last + 1)),
  ];
}

export function clusterList({ clusters, largest_share }, on) {
  if (!clusters.total) return h("p.empty", "No clusters.");
  return list("clusters", clusters, on.goToCluster, (row) => [
    h("span.name", { dir: "auto" }, row.name),
    h("span.tags.soft", bar(row.share / (largest_share || 1)), h("b", percent(row.share)), counted(row.size, "case"),
      row.weak && tag("Weak", "warn"), row.must_pass && tag(`★ ${number(row.must_pass)}`, "accent")),
  ]);
}

export function clusterPanel(cluster, picked, on) {
  if (!cluster) return h("p.empty", "No cluster to show. Clear the filter, or undo a drop.");
  const topic = cluster.template_name && ` · a topic of “${cluster.template_name}”`;
  return [
    h("div.heading", { id: "cluster-name" },
      h("div", h("h2", { dir: "auto" }, cluster.name), h("small", `${percent(cluster.share)} of calls · ${counted(cluster.size, "case")}`, topic)),
      button("All must pass", "M", on.markCluster, { "aria-pressed": cluster.all_must_pass }),
      button("Drop cluster", "X", on.dropCluster, ONCE)),
    checks(cluster, picked, on),
    cases(cluster, on),
  ];
}

function checkRow({ claim, measured, applies, problem }, index, picked, on) {
  const control = (label, key, action, attributes) =>
    button(label, picked ? key : null, () => action(index), { id: `${label.toLowerCase()}-${index}`, "aria-label": `${label} check ${index + 1}`, ...attributes });
  const rated = measured && applies;
  return h("tr", { "aria-current": picked, onclick: ({ target }) => void (target.closest("button") || on.pickCheck(index)) },
    h("td", index < 9 && kbd(`${index + 1}`)),
    h("th.left", { scope: "row" }, claim, problem && h("p.toned.fail", problem)),
    h("td", { "data-label": "Recorded passed" }, rated ? rate(measured.recorded_pass, problem ? "fail" : toneOf(measured.recorded_pass)) : "-"),
    h("td", { "data-label": "Faults caught" }, rated && !problem ? rate(measured.faults_caught, "accent") : "-"),
    h("td.controls", control("Edit", "e", on.editCheck), control("Drop", "d", on.dropCheck, ONCE)));
}

function checks(cluster, picked, on) {
  const test = cluster.self_test;
  const columns = ["A good answer…", "Recorded answers passed", "Seeded faults caught"];
  const together = (label, share) => h("td", { "data-label": label }, rate(share, cluster.weak && share === test.faults_caught ? "warn" : toneOf(share)));
  return h("section.card", { "aria-label": "Checks" },
    h("div.heading", h("h3", "Checks"), button("Judge's rubric", "r", on.editRubric), button("Add check", "c", on.addCheck)),
    cluster.weak && h("p.notice.warn", h("strong", "Weak. "), "A worse model could pass these checks. Add one that production's answers pass, or run with a judge."),
    test?.needs_judge && h("p.notice", "These answers are open, so checks see only their form. A judge, an oracle or a person decides their content."),
    h("table.checks",
      h("thead", h("tr", h("td"), columns.map((name) => h("th.left", { scope: "col" }, name)), h("td"))),
      h("tbody", cluster.checks.map((check, index) => checkRow(check, index, index === picked, on))),
      test && h("tfoot", h("tr", h("td"), h("th.left", { scope: "row" }, h("b", "All together")),
        together("Recorded passed", test.recorded_pass), together("Faults caught", test.faults_caught), h("td")))),
    test && h("p.tags", h("small", "Caught, by kind of fault"),
      Object.entries(test.by_fault ?? {}).map(([name, share]) => tag(`${name.replaceAll("_", " ")} ${percent(share)}`, share >= 0.9 ? "plain" : toneOf(share)))));
}

function cases(cluster, on) {
  const shown = cluster.case;
  if (!shown) return h("section.card", h("p.empty", "This cluster has no cases left, so it is not run."));
  const rows = list("cases", cluster.cases, on.goToCase, (row) => [
    row.must_pass && h("span.toned.accent", { role: "img", "aria-label": "Must pass" }, "★"),
    h("span.name", { dir: "auto" }, row.title),
    row.faults.length && tag("Fails", "fail"),
    row.unchecked && tag("No check", "fail"),
  ]);
  const found = cluster.cases.total < cluster.size && h("small", `${number(cluster.cases.total)} found`);
  return h("section.card", { "aria-label": "Cases" },
    h("div.heading",
      h("h3", `Case ${number(shown.index + 1)} of ${number(cluster.size)} `, found),
      button("Must pass", "m", on.markCase, { "aria-pressed": shown.must_pass }),
      button("Drop case", "x", on.dropCase, ONCE)),
    h("div.cases", h("div", rows), h("div.example", example(shown))));
}

function example(shown) {
  return [
    shown.unchecked && h("p.notice.fail", "No check applies to this case. Add one, or drop the case."),
    shown.faults.length && h("p.notice.fail", `Production's own answer fails: it ${shown.faults.join("; it ")}.`),
    parse(shown.conversation),
    shown.own_checks.map((claim) => turn("own check", claim)),
    shown.rubric && turn("own rubric", shown.rubric),
    h("p.note", h("code", shown.id), shown.event && [" · ", h("a", { href: `/call?${new URLSearchParams({ id: shown.event })}` }, "The recorded call")]),
  ];
}
