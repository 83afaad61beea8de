// The linked text, and the details of the chosen mention.
//
// The server cuts the text into elements. Offsets count code points and JavaScript's strings count UTF-16 units,
// so nothing here slices the text: the nth element is the nth mention.

import { browseLink, byId, counted, describe, element, measure, ranking } from "./elements.js";

// The server's rendering, which escapes the text, is the only string that this page parses as HTML.
const rules = { createHTML: (html) => html };
const policy = window.trustedTypes?.createPolicy("rendering", rules) ?? rules;

let rendering = { mentions: [] };
let marks = [];
let chosen = -1;
// The text has one stop for Tab, however many mentions it has.
let tabStop;

/** Show a reply of /render, or nothing. The chosen mention stays chosen if it is still there. */
export function show(reply) {
  const before = rendering.mentions[chosen];
  rendering = reply ?? { html: "", mentions: [] };
  byId("output").hidden = !reply;
  byId("result").innerHTML = policy.createHTML(rendering.html);
  marks = [...byId("result").querySelectorAll(".mention")];
  for (const mark of marks) Object.assign(mark, { tabIndex: -1, role: "button" });
  const { mentions } = rendering;
  const entities = new Set(mentions.map((mention) => mention.cluster)).size;
  byId("summary").textContent = mentions.length
    ? `${counted(mentions.length, "mention")} of ${counted(entities, "entity", "entities")}`
    : "No names found";
  moveTabStop(marks[0]);
  choose(mentions.findIndex(({ start, text }) => start === before?.start && text === before.text));
}

function moveTabStop(mark) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = mark;
  if (tabStop) tabStop.tabIndex = 0;
}

function choose(index) {
  chosen = index;
  const mention = rendering.mentions[index];
  marks.forEach((mark, other) => {
    mark.classList.toggle("lit", rendering.mentions[other].cluster === mention?.cluster);
    mark.ariaCurrent = other === index ? "true" : null;
  });
  byId("details").classList.toggle("open", Boolean(mention));
  byId("hint").hidden = Boolean(mention);
  byId("close").hidden = !mention;
  byId("chosen").replaceChildren(...(mention ? details(mention) : []));
  if (mention) moveTabStop(marks[index]);
}

function details(mention) {
  const { id, title, text, kind, start, end, score, cluster } = mention;
  const count = rendering.mentions.filter((other) => other.cluster === cluster).length;
  const sentence = id ? rendering.first_sentences[id] : "Not linked: no entity's score reaches the threshold.";
  const parts = describe({ ...mention, title: title ?? text }, typeof sentence === "string" && sentence, [
    ["Score", id && measure(score, score.toFixed(2))],
    ["Mention", element("span", {}, browseLink({ name: text }, text), `, ${kind} at ${start}–${end}`)],
    ["In this text", counted(count, "mention")],
  ]);
  const others = (mention.candidates ?? []).filter((candidate) => candidate.id !== id);
  const row = (other) => [
    browseLink({ name: text, id: other.id }, other.title),
    other.type,
    measure(other.score, other.score.toFixed(2)),
  ];
  const list = others.length ? ranking(others.map(row)) : element("p", { className: "quiet" }, "None");
  return [...parts, element("h3", {}, id ? "Runners-up" : "Candidates"), list];
}

function visit(index) {
  choose(index);
  marks[index].focus({ preventScroll: true });
  marks[index].scrollIntoView({ block: "nearest" });
}

function close() {
  marks[chosen]?.focus({ preventScroll: true });
  choose(-1);
}

byId("result").addEventListener("click", (event) => {
  const index = marks.indexOf(event.target.closest(".mention"));
  // With a modifier key, the click opens the article as on any link.
  if (index < 0 || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(index);
});

byId("result").addEventListener("keydown", (event) => {
  const index = marks.indexOf(event.target);
  if (index < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
  const right = event.target.matches(":dir(rtl)") ? -1 : 1;
  const steps = { ArrowRight: right, ArrowLeft: -right, Enter: 0, " ": 0, Home: -Infinity, End: Infinity };
  if (!(event.key in steps)) return;
  event.preventDefault();
  visit(Math.min(Math.max(index + steps[event.key], 0), marks.length - 1));
});

byId("link-view").addEventListener("keydown", (event) => {
  if (event.key === "Escape") close();
});
byId("close").addEventListener("click", close);
