// Drawing a suite. `on` holds what each control does.

import { answer, request, turn } from "./conversation.js";
import { bar, button, counted, h, kbd, number, percent, tag } from "./dom.js";

const FAULTS = {
  empty: "Empty",
  refusal: "Refusal",
  another_answer: "Another case's answer",
  wrong_tool: "Wrong tool",
  broken_json: "Broken JSON",
  cut_off: "Cut off",
  denied_call: "Denied call",
};

const toneOf = (share) => (share >= 0.9 ? "pass" : share >= 0.6 ? "warn" : "fail");
const rate = (share, tone) => h("span.rate", bar(share, tone), percent(share));

function list(name, { at, total, rows }, go, content) {
  const [first, last] = [rows[0].at, rows.at(-1).at];
  const step = (label, sign, to) =>
    h("button", { id: `${label}-${name}`, "aria-label": `${label} page of ${name}`, disabled: to < 0 || to >= total, onclick: () => go(to) }, sign);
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
    h("span.facts", bar(row.share / (largest_share || 1)), h("b", percent(row.share)), counted(row.size, "case"),
      row.weak && tag("Weak", "warn"), row.must_pass && tag(`★ ${number(row.must_pass)}`, "accent")),
  ]);
}

export function clusterPanel(cluster, selected, on) {
  if (!cluster) return h("p.empty", "No cluster to show. Clear the filter, or undo a drop.");
  const topic = cluster.template_name && ` · a topic of “${cluster.template_name}”`;
  return [
    h("div.heading",
      h("div", h("h2", { dir: "auto" }, cluster.name), h("p.soft", `${percent(cluster.share)} of calls · ${counted(cluster.size, "case")}`, topic)),
      button("All must pass", "M", on.markCluster, { "aria-pressed": cluster.all_must_pass }),
      button("Drop cluster", "X", on.dropCluster)),
    checks(cluster, selected, on),
    cases(cluster, on),
  ];
}

function checks(cluster, selected, on) {
  const row = ({ claim, measured }, index) =>
    h("tr", { "aria-current": index === selected },
      h("td", index < 9 && kbd(`${index + 1}`)),
      h("th", { scope: "row" }, claim),
      h("td", measured ? rate(measured.recorded_pass, toneOf(measured.recorded_pass)) : "Not measured"),
      h("td", measured && rate(measured.faults_caught, "accent")),
      h("td.controls",
        button("Edit", index === selected ? "e" : null, () => on.editCheck(index), { id: `edit-${index}`, "aria-label": `Edit check ${index + 1}` }),
        button("Drop", index === selected ? "d" : null, () => on.dropCheck(index), { id: `drop-${index}`, "aria-label": `Drop check ${index + 1}` })));
  const test = cluster.self_test;
  const columns = ["A good answer…", "Recorded answers passed", "Seeded faults caught"];
  return h("section.card", { "aria-label": "Checks" },
    h("div.heading", h("h3", "Checks"), button("Judge's rubric", "r", on.editRubric), button("Add check", "c", on.addCheck)),
    cluster.weak && h("p.notice.warn", h("strong", "Weak rubric. "), "A worse model could pass these checks. Add one, or compare with an LLM judge."),
    h("table",
      h("thead", h("tr", h("td"), columns.map((name) => h("th", { scope: "col" }, name)), h("td"))),
      h("tbody", cluster.checks.map(row)),
      test && h("tfoot", h("tr", h("td"), h("th", { scope: "row" }, "All together"),
        [test.recorded_pass, test.faults_caught].map((share) => h("td", rate(share, toneOf(share)))), h("td")))),
    test && h("p.faults", h("span.soft", "Caught, by fault"),
      Object.entries(test.by_fault ?? {}).map(([name, share]) => tag(`${FAULTS[name] ?? name} ${percent(share)}`, share >= 0.9 ? "plain" : toneOf(share)))));
}

function cases(cluster, on) {
  const shown = cluster.case;
  if (!shown) return h("section.card", h("p.empty", "This cluster has no cases left, so it is not run."));
  const rows = list("cases", cluster.cases, on.goToCase, (row) => [
    row.must_pass && h("span.star", { role: "img", "aria-label": "Must pass" }, "★"),
    h("span.name", { dir: "auto" }, row.opening),
    row.faults.length && tag("Fails", "fail"),
    row.unchecked && tag("No check", "fail"),
  ]);
  return h("section.card", { id: "examples", "aria-label": "Cases" },
    h("div.heading",
      h("h3", `Case ${number(cluster.cases.at + 1)} of ${number(cluster.size)} `, h("code.soft", { title: shown.id }, shown.id.slice(0, 12))),
      button("Must pass", "m", on.markCase, { "aria-pressed": shown.must_pass }),
      button("Drop case", "x", on.dropCase)),
    h("div.cases", h("div", rows), h("div.example", example(shown))));
}

function example(shown) {
  return [
    shown.unchecked && h("p.notice.fail", "No check applies to this case. Add one, or drop the case."),
    shown.faults.length && h("p.notice.fail", `Production's own answer fails: it ${shown.faults.join("; it ")}.`),
    request(shown.request),
    shown.recorded && turn("recorded", answer(shown.recorded), "recorded"),
    shown.denied && turn("denied", answer(shown.denied), "denied"),
    shown.key_terms.length && turn("key terms", h("p.faults", shown.key_terms.map((term) => tag(term)))),
    shown.own_checks.map((claim) => turn("own check", claim)),
    shown.rubric && turn("own rubric", shown.rubric),
  ];
}
