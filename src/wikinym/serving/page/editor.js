// The text and the choices. Any change links the text again.

import { restore, save } from "./drafts.js";
import { byId } from "./elements.js";
import { show } from "./result.js";
import { Refusal, call, latest } from "./server.js";

const CANDIDATES = 6;
const PAUSE_MILLISECONDS = 150;
const CONTROLS = { concepts: "checked", references: "checked", threshold: "value", markup: "value" };

let maxBytes;
let timer;
// The text is kept apart from the text area, which turns CRLF into LF, so that offsets fit a file until it is edited.
let source = { text: "" };
// The typed texts that an example or a file took the place of, the latest last.
let replaced = [];

function request() {
  return {
    text: source.text,
    page_starts: source.page_starts,
    code: source.code,
    markup: byId("markup").value || null,
    concepts: byId("concepts").checked,
    references: byId("references").checked,
    threshold: byId("threshold").valueAsNumber,
  };
}

export const link = latest("Linking…", async (signal) => {
  clearTimeout(timer);
  const body = { ...request(), candidates: CANDIDATES };
  let reply = null;
  byId("output").ariaBusy = "true";
  try {
    if (body.text.trim()) reply = await (await call("render", { body, signal })).json();
  } finally {
    if (!signal.aborted) {
      show(reply);
      byId("output").ariaBusy = "false";
    }
  }
});

function remember() {
  const controls = Object.entries(CONTROLS).map(([id, property]) => [id, byId(id)[property]]);
  save({ source, replaced, controls: Object.fromEntries(controls) });
  byId("threshold-value").textContent = byId("threshold").valueAsNumber.toFixed(2);
  byId("undo").hidden = !replaced.length;
}

function linkSoon() {
  remember();
  byId("output").ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(link, PAUSE_MILLISECONDS);
}

/** The text in a list of its own, if it was typed. An example or a file can be had again anyway. */
function typedText() {
  return source.isTyped && source.text.trim() ? [{ ...source, markup: byId("markup").value }] : [];
}

/** `next` has a `text`, and may have what /extract says of it. */
export function replaceText(next) {
  replaced.push(...typedText());
  source = next;
  byId("text").value = next.text;
  byId("markup").value = next.markup ?? "";
  remember();
  return link();
}

function undo() {
  const earlier = replaced.pop();
  // What has been typed since goes to the far end, so that pressing again comes to every text in turn.
  replaced.unshift(...typedText());
  source = { text: "" };
  replaceText(earlier);
  byId("text").focus();
}

const openFile = latest("Reading the file…", async (signal, file) => {
  if (file.size > maxBytes) {
    throw new Refusal(413, `${file.name} is over the limit of ${maxBytes.toLocaleString("en")} bytes.`);
  }
  const content = await file.arrayBuffer().catch(() => {
    throw new Refusal(400, `${file.name} cannot be read. It may be a folder.`);
  });
  const query = { name: file.name };
  const extracted = await (await call("extract", { query, body: new Blob([content]), signal })).json();
  if (!extracted.text.trim()) throw new Refusal(400, `${file.name} holds no text.`);
  await replaceText(extracted);
  byId("result-bar").scrollIntoView({ block: "nearest" });
});

async function download(signal, format) {
  const response = await call("download", { query: { format }, body: request(), signal });
  const anchor = document.createElement("a");
  anchor.download = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  anchor.href = URL.createObjectURL(await response.blob());
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

/** Offer only what this knowledge base can do. */
export function adaptEditor({ language, references }) {
  byId("text").lang = byId("result").lang = language;
  byId("references").disabled = !references;
  byId("references").checked &&= references;
  byId("references-help").hidden = !references;
  byId("references-missing").hidden = references;
}

function takeFiles() {
  byId("open").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    if (target.files.length) openFile(target.files[0]);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      location.hash = "#link";
      openFile(event.dataTransfer.files[0]);
    });
  }
}

export function startEditor(info) {
  maxBytes = info.max_body_bytes;
  byId("threshold").value = info.default_threshold;
  const readTyped = () => (source = { text: byId("text").value.toWellFormed(), isTyped: true });
  const saved = restore();
  if (saved) {
    ({ source, replaced } = saved);
    for (const [id, property] of Object.entries(CONTROLS)) byId(id)[property] = saved.controls[id];
  }
  // Typing may have begun while the page waited for the server.
  if (byId("text").value) {
    replaced.push(...typedText());
    readTyped();
  }
  byId("text").value = source.text;
  remember();

  byId("text").addEventListener("input", readTyped);
  for (const id of ["text", ...Object.keys(CONTROLS)]) byId(id).addEventListener("input", linkSoon);
  byId("undo").addEventListener("click", undo);
  takeFiles();
  for (const button of byId("downloads").querySelectorAll("button")) {
    button.addEventListener("click", latest("Preparing the file…", (signal) => download(signal, button.value)));
  }
}
