// The linked text, and the details of the chosen mention.
//
// The server cuts the text into elements. Offsets count code points and JavaScript's strings count UTF-16 units,
// so nothing here slices the text: the nth element is the nth mention.

import { browseLink, byId, counted, describe, element, measure, ranking } from "./elements.js";

// The server's rendering, which escapes the text, is the only string that this page parses as HTML.
const rules = { createHTML: (html) => html };
const policy = window.trustedTypes?.createPolicy("rendering", rules) ?? rules;

const WHY_UNLINKED = {
  "not sure": "Not sure: the best link scores under the threshold. Lower that to link it.",
  "no article": "No article: no entity of this knowledge base fits this name.",
};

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
  byId("summary").textContent = summary();
  moveTabStop(marks[0]);
  choose(mentions.findIndex(({ start, text }) => start === before?.start && text === before.text));
}

function summary() {
  const { mentions } = rendering;
  if (!mentions.length) return "No names found";
  const entities = new Set(mentions.map((mention) => mention.cluster)).size;
  const counts = ["linked", "not sure", "no article"].flatMap((wanted) => {
    const count = marks.filter((mark) => outcome(mark) === wanted).length;
    return count ? [`${count.toLocaleString("en")} ${wanted}`] : [];
  });
  return `${counted(mentions.length, "mention")} of ${counted(entities, "entity", "entities")}: ${counts.join(", ")}`;
}

function outcome(mark) {
  return mark.dataset.unlinked ?? "linked";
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
  byId("chosen").replaceChildren(...(mention ? details(index) : []));
  if (mention) moveTabStop(marks[index]);
}

function details(index) {
  const { mentions, first_sentences: sentences } = rendering;
  const mention = mentions[index];
  const { id, title, kind, start, end, page, score, confidence, cluster } = mention;
  const isReference = (other) => other.kind === "pronoun" || other.kind === "description";
  // A pronoun is no name to look up. The first name of its cluster stands for it.
  const named = isReference(mention) ? mentions.findIndex((m) => m.cluster === cluster && !isReference(m)) : index;
  const name = wording(named < 0 ? index : named);
  const result = outcome(marks[index]);
  const sentence = id ? sentences[id] : WHY_UNLINKED[result];
  const best = id ?? (result === "not sure" && mention.candidates?.[0]?.id);
  const place = `, ${kind} at ${start}–${end}${page ? ` on page ${page}` : ""}`;
  const parts = describe({ ...mention, title: title ?? name }, typeof sentence === "string" && sentence, [
    ["Refers to", named >= 0 && named !== index && jumpTo(named)],
    [id ? "Score" : "Best score", result !== "no article" && probability(score)],
    [kind === "name" ? "Is a name" : "Confidence", probability(confidence)],
    ["Mention", element("span", {}, browseLink(best ? { name, id: best } : { name }, wording(index)), place)],
    ["In this text", counted(mentions.filter((other) => other.cluster === cluster).length, "mention")],
  ]);
  const others = (mention.candidates ?? []).filter((candidate) => candidate.id !== id);
  const row = (other) => [browseLink({ name, id: other.id }, other.title), other.type, probability(other.score)];
  const list = others.length ? ranking(others.map(row)) : element("p", { className: "quiet" }, "None");
  return [...parts, element("h3", {}, id ? "Runners-up" : "Candidates"), list];
}

/** A mention as a reader sees it, without the markup or line breaks of its source. */
function wording(index) {
  return rendering.wordings[index] ?? rendering.mentions[index].text;
}

function probability(value) {
  return measure(value, value.toFixed(2));
}

function jumpTo(index) {
  const button = element("button", { className: "plain" }, element("bdi", {}, wording(index)));
  button.addEventListener("click", () => visit(index));
  return button;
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

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !byId("link-view").hidden) close();
});
byId("close").addEventListener("click", close);
// On a phone, the open legend would push the text off the screen.
byId("legend").open = window.innerWidth > 600;
